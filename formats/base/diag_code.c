#include "base/diag_code.h"

static const struct {
    const char *name, *summary;
} codes[NC_CODE_COUNT] = {
#define X(id, name, summary) {name, summary},
    NC_CODES(X)
#undef X
};

const char *nc_code_name(NcCode code) {
    return codes[code].name;
}

const char *nc_code_summary(NcCode code) {
    return codes[code].summary;
}
