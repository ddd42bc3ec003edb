/* Which files use which. */
#pragma once

#include "scenec/workspace.h"

/* One place that names a file. */
typedef struct {
    NcLocation where;
    NcStr entity; /* the resolved id that holds it, or empty */
    NcStr name;   /* of the file or folder that it names */
    NcStr user;   /* the name of the file that holds it */
} NcUsage;

typedef void NcUsageVisitor(void *context, const NcUsage *usage);

/* Visits each path in the project's documents and project.json, each file that a pattern of `include` takes in, each
   string of a script that is a file's path or a module's name, and each side file whose name a model holds. */
void nc_usage_visit(NcWorkspace *workspace, NcUsageVisitor *visit, void *context);
