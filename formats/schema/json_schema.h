/* JSON Schema (draft 7) of source files, which gives text editors completion, hover docs and a first check. It accepts
   every valid file; what hangs on other files, such as ids, paths and list indices, is left to `scenec check`. */
#pragma once

#include "base/buffer.h"
#include "schema/schema.h"

/* What a script declares, for the entities whose Script names it. */
typedef struct {
    NcStr path;
    const NcType *properties;
} NcScriptSchema;

/* Appends the schema of a project's scenes and prefabs. */
void nc_json_schema_put_scene(NcBuffer *out, const NcSchema *schema, const NcScriptSchema *scripts,
                              size_t script_count);

/* Appends the schema of material files. */
void nc_json_schema_put_material(NcBuffer *out);
