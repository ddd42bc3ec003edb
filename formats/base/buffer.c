#include "base/buffer.h"

#include <stdio.h>

char *nc_buffer_reserve(NcBuffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 2)
        nc_out_of_memory();
    size_t total = NC_MAX(buffer->size + extra + 1, 64);
    if (!buffer->data || total > buffer->capacity)
        buffer->data = nc_array_grow(buffer->data, &buffer->capacity, total, 1);
    return buffer->data + buffer->size;
}

void nc_buffer_repeat(NcBuffer *buffer, char c, size_t count) {
    memset(nc_buffer_reserve(buffer, count), c, count);
    buffer->size += count;
}

void nc_buffer_format(NcBuffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    nc_buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void nc_buffer_vformat(NcBuffer *buffer, const char *format, va_list arguments) {
    enum { USUAL_SIZE = 128 };
    va_list first_pass;
    va_copy(first_pass, arguments);
    int size = vsnprintf(nc_buffer_reserve(buffer, USUAL_SIZE), USUAL_SIZE + 1, format, first_pass);
    va_end(first_pass);
    NC_ASSERT(size >= 0);
    if (size > USUAL_SIZE)
        vsnprintf(nc_buffer_reserve(buffer, (size_t)size), (size_t)size + 1, format, arguments);
    buffer->size += (size_t)size;
}

size_t nc_buffer_align(NcBuffer *buffer, size_t alignment) {
    nc_buffer_repeat(buffer, 0, nc_align_up(buffer->size, alignment) - buffer->size);
    return buffer->size;
}

NcStr nc_buffer_str(NcBuffer *buffer) {
    *nc_buffer_reserve(buffer, 0) = '\0';
    return (NcStr){buffer->data, buffer->size};
}

NcStr nc_buffer_finish(NcBuffer *buffer, NcArena *arena) {
    NcStr text = nc_str_copy(arena, (NcStr){buffer->data, buffer->size});
    nc_buffer_free(buffer);
    return text;
}

void nc_buffer_free(NcBuffer *buffer) {
    free(buffer->data);
    *buffer = (NcBuffer){0};
}
