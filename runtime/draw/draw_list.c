/* From quads to vertices, and from those to sorted batches. */
#include "draw/canvas.h"

#include "assets/assets.h"

#include <math.h>

/* In one frame. A script that draws without end is stopped later than memory would be. */
#define MAX_QUADS (1u << 19)

static uint16_t unorm16(float value) {
    return (uint16_t)(value > 0 ? lrintf(NC_MIN(value, 1) * 65535) : 0);
}

static bool batches_can_merge(const NcDrawBatch *a, const NcDrawBatch *b) {
    return memcmp(&a->scissor, &b->scissor, sizeof a->scissor) == 0 &&
           (a->image.id == b->image.id || a->image.id == 0 || b->image.id == 0);
}

static void merge_image(NcDrawBatch *into, const NcDrawBatch *other) {
    if (other->image.id) {
        into->image = other->image;
        into->is_font = other->is_font;
    }
}

static void add_to_run(NcDraw *draw, const NcQuad *quad) {
    NcEdges clip = draw->state.clip;
    NcDrawBatch batch = {
        .scissor = {(uint32_t)clip.left, (uint32_t)clip.top, (uint32_t)(clip.right - clip.left),
                    (uint32_t)(clip.bottom - clip.top)},
        .image = quad->image,
        .is_font = quad->mode == NC_DRAW_MODE_GLYPH,
    };
    NcDrawRun *last = draw->runs.count ? &NC_ARRAY_LAST(&draw->runs) : NULL;
    if (last && last->z == quad->z && batches_can_merge(&last->batch, &batch)) {
        merge_image(&last->batch, &batch);
        last->quad_count++;
    } else {
        NC_ARRAY_PUSH(&draw->runs, (NcDrawRun){quad->z, (uint32_t)(draw->list.vertices.count / 4), 1, batch});
    }
}

static bool can_be_seen(const NcDrawVertex corners[4], NcEdges clip) {
    NcEdges box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 4; i++) {
        NcVec2 p = corners[i].position, uv = corners[i].uv, local = corners[i].local;
        if (!isfinite(p.x + p.y + uv.x + uv.y + local.x + local.y))
            return false;
        box = (NcEdges){NC_MIN(box.left, p.x), NC_MIN(box.top, p.y), NC_MAX(box.right, p.x), NC_MAX(box.bottom, p.y)};
    }
    box = nc_edges_intersect(box, clip);
    return box.left < box.right && box.top < box.bottom && corners[0].color[3] > 0;
}

static bool has_room(NcDraw *draw) {
    if (draw->list.vertices.count / 4 < MAX_QUADS)
        return true;
    if (!draw->warned_of_limit)
        nc_log(nc_assets_log(draw->assets), NC_LOG_WARNING,
               "a frame may draw at most %u shapes and letters; the rest are left out", MAX_QUADS);
    draw->warned_of_limit = true;
    return false;
}

/* The vertex that the four corners share. `reach` gets their distance from the centre, and `scale` is the pixels in a
   unit, along each of the quad's axes. */
static NcDrawVertex shape_vertex(const NcQuad *quad, NcVec2 scale, bool is_upright, NcVec2 *reach) {
    NcVec2 half = {quad->rect.width / 2 * scale.x, quad->rect.height / 2 * scale.y};
    float mean_scale = sqrtf(scale.x * scale.y), alpha = quad->color.a;
    NcDrawVertex vertex = {.mode = quad->mode};
    *reach = half;
    if (quad->mode == NC_DRAW_MODE_GLYPH) {
        /* Blending in linear light starves dark strokes, so they gain up to a fifth of a pixel on each side. */
        float lightness = sqrtf(fminf(fmaxf((quad->color.r + 2 * quad->color.g + quad->color.b) / 4, 0), 1));
        vertex.shape = (NcVec4){fmaxf(quad->field_range * mean_scale, 1.5f), 0.7f - 0.2f * lightness, 0, 0};
    } else if (quad->mode == NC_DRAW_MODE_IMAGE && is_upright && !(quad->corner_radius > 0)) {
        /* Soft edges would show as lines between tiles, so the quad's own edges serve. */
        vertex.shape = (NcVec4){half.x + 1, half.y + 1, 0, 0};
    } else {
        /* What is thinner than a pixel is drawn a pixel wide, and fainter. */
        alpha *= fminf(half.x * 2, 1) * fminf(half.y * 2, 1);
        half = (NcVec2){fmaxf(half.x, 0.5f), fmaxf(half.y, 0.5f)};
        float most = fminf(half.x, half.y);
        vertex.shape = (NcVec4){half.x, half.y, fminf(fmaxf(quad->corner_radius * mean_scale, 0), most),
                                quad->outline_width * mean_scale < most ? quad->outline_width * mean_scale : 0};
        *reach = (NcVec2){half.x + 1, half.y + 1};
    }
    const uint16_t color[4] = {unorm16(quad->color.r), unorm16(quad->color.g), unorm16(quad->color.b), unorm16(alpha)};
    memcpy(vertex.color, color, sizeof color);
    return vertex;
}

/* Moves a corner of an upright quad inside the clip, and returns how far, in the current coordinates. A scissor alone
   would do, but that lavapipe's is half a pixel off under multisampling, and a huge quad loses precision. */
static NcVec2 pull_inside(NcVec2 *position, const NcDrawState *state) {
    NcVec2 outside = *position;
    *position = (NcVec2){NC_CLAMP(outside.x, state->clip.left, state->clip.right),
                         NC_CLAMP(outside.y, state->clip.top, state->clip.bottom)};
    return (NcVec2){(position->x - outside.x) / state->transform.x.x, (position->y - outside.y) / state->transform.y.y};
}

void nc_draw_quad(NcDraw *draw, const NcQuad *quad) {
    const NcAffine *m = &draw->state.transform;
    const NcRect *rect = &quad->rect, *uv = &quad->uv;
    float area = fabsf(m->x.x * m->y.y - m->x.y * m->y.x);
    if (!(area > 0 && rect->width > 0 && rect->height > 0 && isfinite(quad->z)))
        return;
    NcVec2 scale = {area / sqrtf(m->y.x * m->y.x + m->y.y * m->y.y), area / sqrtf(m->x.x * m->x.x + m->x.y * m->x.y)};
    NcVec2 reach;
    NcDrawVertex shared = shape_vertex(quad, scale, nc_affine_is_upright(m), &reach), corners[4];
    for (size_t i = 0; i < 4; i++) {
        NcVec2 local = {i % 2 ? reach.x : -reach.x, i / 2 ? reach.y : -reach.y};
        NcVec2 place = {rect->width / 2 + local.x / scale.x, rect->height / 2 + local.y / scale.y};
        corners[i] = shared;
        corners[i].position = nc_affine_point(m, (NcVec2){rect->x + place.x, rect->y + place.y});
        if (nc_affine_is_upright(m)) {
            NcVec2 moved = pull_inside(&corners[i].position, &draw->state);
            place = (NcVec2){place.x + moved.x, place.y + moved.y};
            local = (NcVec2){local.x + moved.x * scale.x, local.y + moved.y * scale.y};
        }
        corners[i].uv =
            (NcVec2){uv->x + uv->width * (place.x / rect->width), uv->y + uv->height * (place.y / rect->height)};
        corners[i].local = local;
    }
    if (!can_be_seen(corners, draw->state.clip) || !has_room(draw))
        return;
    add_to_run(draw, quad);
    for (size_t i = 0; i < 4; i++)
        NC_ARRAY_PUSH(&draw->list.vertices, corners[i]);
}

static int compare_runs(const void *a, const void *b) {
    const NcDrawRun *first = a, *second = b;
    return first->z != second->z ? NC_COMPARE(first->z, second->z) : NC_COMPARE(first->first_quad, second->first_quad);
}

const NcDrawList *nc_draw_finish(NcDraw *draw) {
    static const uint32_t CORNERS[6] = {0, 1, 2, 2, 1, 3};
    NcDrawList *list = &draw->list;
    list->indices.count = list->batches.count = 0;
    NC_ARRAY_RESERVE(&list->indices, list->vertices.count / 4 * 6);
    NC_ARRAY_SORT(&draw->runs, compare_runs);
    for (size_t i = 0; i < draw->runs.count; i++) {
        const NcDrawRun *run = &draw->runs.items[i];
        if (i == 0 || !batches_can_merge(&NC_ARRAY_LAST(&list->batches), &run->batch))
            NC_ARRAY_PUSH(&list->batches,
                          (NcDrawBatch){.first_index = (uint32_t)list->indices.count, .scissor = run->batch.scissor});
        NcDrawBatch *batch = &NC_ARRAY_LAST(&list->batches);
        merge_image(batch, &run->batch);
        batch->index_count += run->quad_count * 6;
        for (uint32_t quad = run->first_quad; quad < run->first_quad + run->quad_count; quad++)
            for (size_t corner = 0; corner < 6; corner++)
                list->indices.items[list->indices.count++] = quad * 4 + CORNERS[corner];
    }
    return list;
}
