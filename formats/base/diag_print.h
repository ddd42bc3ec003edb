/* Messages as text for people, or in a form that CI reads. */
#pragma once

#include "base/diag.h"

typedef enum { NC_DIAG_TEXT, NC_DIAG_JSON, NC_DIAG_SARIF, NC_DIAG_GITHUB } NcDiagFormat;

typedef struct {
    NcDiagFormat format;
    const char *program; /* names the tool in SARIF, and messages that have no file */
    bool color;
} NcDiagStyle;

void nc_diag_print(NcBuffer *out, const NcDiag *diag, NcDiagStyle style);

/* One message in the text format, ending in a line end. */
void nc_diag_print_message(NcBuffer *out, const NcMessage *message, NcDiagStyle style);
