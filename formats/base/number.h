/* Numbers to and from text, whatever the locale. */
#pragma once

#include "base/buffer.h"

/* Appends the shortest decimal that reads back as the same finite value, in JSON's syntax. -0 is "0". */
void nc_number_put_float(NcBuffer *out, float value);
void nc_number_put_double(NcBuffer *out, double value);
void nc_number_put_int(NcBuffer *out, int64_t value);

/* Appends a size for people: "512 B", "3.4 MiB". */
void nc_number_put_size(NcBuffer *out, uint64_t bytes);

/* Reads a decimal from the start of `text` ("-1.5e3", "+2", ".5", "5."), correctly rounded. Returns the bytes used, or
   0 with no number. Overflow gives infinity. */
size_t nc_number_scan(NcStr text, double *value);

/* The whole of `text`: a finite decimal; a whole number in [min, max]. */
NC_MUST_USE bool nc_number_parse(NcStr text, double *value);
NC_MUST_USE bool nc_number_parse_int(NcStr text, int64_t min, int64_t max, int64_t *value);
