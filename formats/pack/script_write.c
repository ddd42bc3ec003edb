#include "pack/script.h"

#include "schema/encode.h"

void nc_script_write(NcBuffer *out, const NcScriptView *script) {
    nc_wire_put_u32(out, NC_SCRIPT_VERSION);
    nc_wire_put_u32(out, script->properties != NULL);
    nc_wire_put_str(out, script->source);
    if (script->properties)
        nc_encode_type(out, script->properties);
}
