/* Little-endian fields in sequence, for records that are parsed rather than mapped: caches, journals, worker
   messages. Reading past the end gives zeros and sets `failed`, so a reader checks once, at the end. */
#pragma once

#include "base/buffer.h"

typedef struct {
    NcBytes rest;
    bool failed;
} NcWireReader;

static inline void nc_wire_put_u32(NcBuffer *out, uint32_t value) {
    nc_buffer_append(out, &value, sizeof value);
}

static inline void nc_wire_put_u64(NcBuffer *out, uint64_t value) {
    nc_buffer_append(out, &value, sizeof value);
}

static inline void nc_wire_put_str(NcBuffer *out, NcStr text) {
    nc_wire_put_u64(out, text.size);
    nc_buffer_put_str(out, text);
}

/* Borrows the next `size` bytes. */
static inline NcBytes nc_wire_take(NcWireReader *reader, uint64_t size) {
    if (reader->failed || size > reader->rest.size) {
        reader->failed = true;
        return (NcBytes){0};
    }
    NcBytes taken = {reader->rest.data, size};
    if (size)
        reader->rest = (NcBytes){taken.data + size, reader->rest.size - size};
    return taken;
}

static inline void nc_wire_get(NcWireReader *reader, void *value, size_t size) {
    NcBytes bytes = nc_wire_take(reader, size);
    memset(value, 0, size);
    nc_copy(value, bytes.data, bytes.size);
}

static inline uint32_t nc_wire_get_u32(NcWireReader *reader) {
    uint32_t value;
    nc_wire_get(reader, &value, sizeof value);
    return value;
}

static inline uint64_t nc_wire_get_u64(NcWireReader *reader) {
    uint64_t value;
    nc_wire_get(reader, &value, sizeof value);
    return value;
}

static inline NcStr nc_wire_get_str(NcWireReader *reader) {
    return nc_str_from_bytes(nc_wire_take(reader, nc_wire_get_u64(reader)));
}
