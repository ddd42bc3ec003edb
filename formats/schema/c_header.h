/* Components as C structs, from the field table. The text compiles as C11 and as C++, whatever the names are. */
#pragma once

#include "base/buffer.h"
#include "schema/schema.h"

/* Appends <nckit/components.h>. */
void nc_c_header_put_builtins(NcBuffer *out);

/* Appends a header of the components of a project's `schema` that are not built in. `prefix`, which may be empty,
   starts the name of each type and constant; `project` names the include guard. */
void nc_c_header_put_project(NcBuffer *out, const NcSchema *schema, NcStr project, NcStr prefix);
