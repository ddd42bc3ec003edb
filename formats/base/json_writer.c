#include "base/json_writer.h"

#include "base/escape.h"
#include "base/number.h"

#include <math.h>

static void new_line(NcJsonWriter *json) {
    nc_buffer_put(json->out, '\n');
    nc_buffer_repeat(json->out, ' ', (size_t)json->depth * 2);
}

static void separate(NcJsonWriter *json) {
    if (json->has_sibling)
        nc_buffer_put(json->out, ',');
    if (json->depth)
        new_line(json);
}

void nc_json_write_key(NcJsonWriter *json, NcStr key) {
    separate(json);
    nc_escape_json(json->out, key);
    nc_buffer_put_text(json->out, ": ");
    json->after_key = true;
}

static void begin_value(NcJsonWriter *json, const char *key) {
    if (key)
        nc_json_write_key(json, nc_str(key));
    if (!json->after_key)
        separate(json);
    json->after_key = false;
}

static void end_value(NcJsonWriter *json) {
    json->has_sibling = json->depth > 0;
    if (json->depth == 0)
        nc_buffer_put(json->out, '\n');
}

static void begin_container(NcJsonWriter *json, const char *key, char bracket) {
    begin_value(json, key);
    nc_buffer_put(json->out, bracket);
    json->depth++;
    json->has_sibling = false;
}

static void end_container(NcJsonWriter *json, char bracket) {
    json->depth--;
    if (json->has_sibling)
        new_line(json);
    nc_buffer_put(json->out, bracket);
    end_value(json);
}

void nc_json_begin_object(NcJsonWriter *json, const char *key) {
    begin_container(json, key, '{');
}

void nc_json_end_object(NcJsonWriter *json) {
    end_container(json, '}');
}

void nc_json_begin_array(NcJsonWriter *json, const char *key) {
    begin_container(json, key, '[');
}

void nc_json_end_array(NcJsonWriter *json) {
    end_container(json, ']');
}

void nc_json_write_str(NcJsonWriter *json, const char *key, NcStr value) {
    begin_value(json, key);
    nc_escape_json(json->out, value);
    end_value(json);
}

void nc_json_write_text(NcJsonWriter *json, const char *key, const char *value) {
    nc_json_write_str(json, key, nc_str(value));
}

void nc_json_write_int(NcJsonWriter *json, const char *key, int64_t value) {
    begin_value(json, key);
    nc_number_put_int(json->out, value);
    end_value(json);
}

void nc_json_write_bool(NcJsonWriter *json, const char *key, bool value) {
    nc_json_write_raw(json, key, nc_str(value ? "true" : "false"));
}

void nc_json_write_number(NcJsonWriter *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        nc_number_put_double(json->out, value);
    else
        nc_buffer_put_text(json->out, "null");
    end_value(json);
}

void nc_json_write_floats(NcJsonWriter *json, const char *key, const float *values, size_t count) {
    begin_value(json, key);
    nc_buffer_put(json->out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i)
            nc_buffer_put_text(json->out, ", ");
        if (isfinite(values[i]))
            nc_number_put_float(json->out, values[i]);
        else
            nc_buffer_put_text(json->out, "null");
    }
    nc_buffer_put(json->out, ']');
    end_value(json);
}

void nc_json_write_raw(NcJsonWriter *json, const char *key, NcStr value) {
    begin_value(json, key);
    nc_buffer_put_str(json->out, value);
    end_value(json);
}
