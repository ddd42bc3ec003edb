/* Overrides that stayed as they were written while what they are laid over changed under them. */
#pragma once

#include "scene/written.h"

typedef enum {
    NC_DRIFT_DANGLING,   /* an override's target is gone */
    NC_DRIFT_RETARGETED, /* a list edit's index now means another element */
    NC_DRIFT_ADDITION,   /* an override of something that is gone now adds it */
    NC_DRIFT_KIND_COUNT,
} NcDriftKind;

/* It lasts for the listener's call. */
typedef struct {
    NcDriftKind kind;
    NcStr id, path, text;
} NcDrift;

/* One file at two times, each resolved with its own schema. */
typedef struct {
    const NcResolved *versions[NC_VERSION_COUNT];
    const NcSchema *schemas[NC_VERSION_COUNT];
    void (*listen)(void *context, const NcDrift *drift);
    void *context;
} NcDriftSearch;

void nc_drift_find(const NcDriftSearch *asked);
