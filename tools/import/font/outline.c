/* Distance fields from outlines. stb_truetype's own leaves out cubic curves, so every OTF, and draws the edges that
   overlapping contours hide, as those of variable fonts and accented letters do. */
#include "import/font/bake.h"

#include <math.h>

/* Texels. Short segments follow curves closely, and are hidden by an overlap wholly or hardly at all. */
#define SEGMENT_LENGTH 1.0f
#define MAX_STEPS 1024.0f

static NcVec2 mix(NcVec2 a, NcVec2 b, float t) {
    return (NcVec2){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t};
}

/* A Bezier curve of `count` points, from 2 to 4, by de Casteljau's rule. */
static void add_curve(NcOutline *outline, const NcVec2 *points, size_t count) {
    float length = 0;
    for (size_t i = 1; i < count; i++)
        length += hypotf(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y);
    size_t steps = (size_t)fminf(ceilf(length / SEGMENT_LENGTH), MAX_STEPS);
    NcVec2 from = points[0];
    for (size_t step = 1; step <= steps; step++) {
        NcVec2 work[4];
        memcpy(work, points, count * sizeof *points);
        for (size_t left = count - 1; left > 0; left--)
            for (size_t i = 0; i < left; i++)
                work[i] = mix(work[i], work[i + 1], (float)step / (float)steps);
        NcVec2 to = step == steps ? points[count - 1] : work[0];
        NC_ARRAY_PUSH(outline, (NcSegment){from, to});
        from = to;
    }
}

void nc_outline_flatten(NcOutline *outline, const stbtt_vertex *vertices, size_t count, float scale) {
    NcVec2 start = {0}, pen = {0};
    for (size_t i = 0; i < count; i++) {
        const stbtt_vertex *vertex = &vertices[i];
        NcVec2 to = {(float)vertex->x * scale, (float)vertex->y * -scale};
        NcVec2 points[4] = {pen};
        size_t point_count = 1;
        if (vertex->type == STBTT_vcurve || vertex->type == STBTT_vcubic)
            points[point_count++] = (NcVec2){(float)vertex->cx * scale, (float)vertex->cy * -scale};
        if (vertex->type == STBTT_vcubic)
            points[point_count++] = (NcVec2){(float)vertex->cx1 * scale, (float)vertex->cy1 * -scale};
        points[point_count++] = vertex->type == STBTT_vmove ? start : to;
        add_curve(outline, points, point_count);
        start = vertex->type == STBTT_vmove ? to : start;
        pen = to;
    }
    add_curve(outline, (const NcVec2[]){pen, start}, 2);
}

/* 1 or -1 where the segment crosses the height `y`, at `x`; otherwise 0. */
static int crossing(const NcSegment *segment, float y, float *x) {
    NcVec2 from = segment->from, to = segment->to;
    if ((from.y <= y) == (to.y <= y))
        return 0;
    *x = from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x);
    return to.y > from.y ? 1 : -1;
}

static bool contains(const NcOutline *outline, NcVec2 point) {
    int winding = 0;
    for (size_t i = 0; i < outline->count; i++) {
        float x = 0;
        int direction = crossing(&outline->items[i], point.y, &x);
        winding += x < point.x ? direction : 0;
    }
    return winding != 0;
}

static bool is_hidden(const NcOutline *outline, const NcSegment *segment) {
    const float reach = 0.01f;
    NcVec2 middle = mix(segment->from, segment->to, 0.5f);
    NcVec2 side = {(segment->to.y - segment->from.y) * reach, (segment->from.x - segment->to.x) * reach};
    return contains(outline, (NcVec2){middle.x + side.x, middle.y + side.y}) &&
           contains(outline, (NcVec2){middle.x - side.x, middle.y - side.y});
}

/* The first texel whose centre is at or past `place`. */
static uint32_t texel_from(float place, uint32_t size) {
    return (uint32_t)fminf(fmaxf(ceilf(place - 0.5f), 0), (float)size);
}

/* Lowers the squared distances of the texels within reach of a segment. */
static void approach(float *squares, const NcDistanceField *field, const NcSegment *segment) {
    NcVec2 from = {segment->from.x - field->origin.x, segment->from.y - field->origin.y};
    NcVec2 along = {segment->to.x - segment->from.x, segment->to.y - segment->from.y};
    float inverse = 1 / fmaxf(along.x * along.x + along.y * along.y, 1e-12f);
    uint32_t left = texel_from(from.x + fminf(along.x, 0) - field->spread, field->width);
    uint32_t right = texel_from(from.x + fmaxf(along.x, 0) + field->spread, field->width);
    uint32_t top = texel_from(from.y + fminf(along.y, 0) - field->spread, field->height);
    uint32_t bottom = texel_from(from.y + fmaxf(along.y, 0) + field->spread, field->height);
    for (uint32_t y = top; y < bottom; y++) {
        float *row = squares + (size_t)y * field->width;
        for (uint32_t x = left; x < right; x++) {
            float dx = (float)x + 0.5f - from.x, dy = (float)y + 0.5f - from.y;
            float t = (dx * along.x + dy * along.y) * inverse;
            t = NC_CLAMP(t, 0, 1);
            dx -= along.x * t;
            dy -= along.y * t;
            row[x] = NC_MIN(row[x], dx * dx + dy * dy);
        }
    }
}

/* `turns` has room for a row and one more. */
static void write_row(const NcOutline *outline, const NcDistanceField *field, uint32_t y, const float *squares,
                      int *turns) {
    memset(turns, 0, (field->width + 1) * sizeof *turns);
    for (size_t i = 0; i < outline->count; i++) {
        float x;
        int direction = crossing(&outline->items[i], field->origin.y + (float)y + 0.5f, &x);
        if (direction)
            turns[texel_from(x - field->origin.x, field->width)] += direction;
    }
    int winding = 0;
    for (uint32_t x = 0; x < field->width; x++) {
        winding += turns[x];
        float distance = sqrtf(squares[x]) / field->spread * 127.5f;
        field->texels[y * field->stride + x] = (uint8_t)lrintf(winding ? 127.5f + distance : 127.5f - distance);
    }
}

void nc_outline_draw_field(const NcOutline *outline, const NcDistanceField *field) {
    size_t area = (size_t)field->width * field->height;
    float *squares = nc_alloc(area, sizeof *squares);
    for (size_t i = 0; i < area; i++)
        squares[i] = field->spread * field->spread;
    for (size_t i = 0; i < outline->count; i++)
        if (!is_hidden(outline, &outline->items[i]))
            approach(squares, field, &outline->items[i]);

    int *turns = nc_alloc(field->width + 1, sizeof *turns);
    for (uint32_t y = 0; y < field->height; y++)
        write_row(outline, field, y, squares + (size_t)y * field->width, turns);
    free(turns);
    free(squares);
}
