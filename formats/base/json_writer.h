/* Writes JSON for scripts to read: `NcJsonWriter json = {.out = &buffer};`. It places commas and indentation, and ends
   the outermost value with a line end. `key` is NULL inside an array, at the top, and after nc_json_write_key. */
#pragma once

#include "base/buffer.h"

typedef struct {
    NcBuffer *out;
    unsigned depth;
    bool has_sibling, after_key;
} NcJsonWriter;

void nc_json_begin_object(NcJsonWriter *json, const char *key);
void nc_json_end_object(NcJsonWriter *json);
void nc_json_begin_array(NcJsonWriter *json, const char *key);
void nc_json_end_array(NcJsonWriter *json);

/* A key that is not a C string; the next value takes it. */
void nc_json_write_key(NcJsonWriter *json, NcStr key);

void nc_json_write_str(NcJsonWriter *json, const char *key, NcStr value);
void nc_json_write_text(NcJsonWriter *json, const char *key, const char *value);
void nc_json_write_int(NcJsonWriter *json, const char *key, int64_t value);
void nc_json_write_bool(NcJsonWriter *json, const char *key, bool value);

/* What is not finite is written as null. The floats go on one line. */
void nc_json_write_number(NcJsonWriter *json, const char *key, double value);
void nc_json_write_floats(NcJsonWriter *json, const char *key, const float *values, size_t count);

/* `value` is JSON already. */
void nc_json_write_raw(NcJsonWriter *json, const char *key, NcStr value);
