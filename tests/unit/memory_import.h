/* Runs a cooker in this process, on files that are in memory. */
#pragma once

#include "import/import.h"

typedef struct {
    const char *path;
    NcBytes bytes;
} NcMemoryFile;

/* The first of `files` is the source; they end with a NULL path, and outlive the import. Set what else the request
   needs, cook, and call nc_import_free. */
void nc_memory_import_begin(NcImport *import, NcAssetKind kind, const NcMemoryFile *files);
