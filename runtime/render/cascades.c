/* Each cascade covers only where its slice of the view meets the scene's bounds, which in a flat level is far less than
   the slice. To keep edges from crawling as the camera moves, depths and sizes change in steps, and a map moves by
   whole texels. */
#include "render/cascades.h"

#define USUAL_DISTANCE 200.0f
#define DEPTH_RATIO 3.5f    /* between a cascade's ends, unless that would take too many */
#define WIDEST_RATIO 256.0f /* between the ends of them all */

enum { MARGIN_TEXELS = 4 }; /* for the filter and the normal offset */

typedef struct {
    NcVec3 corners[8];
    NcVolume volume;
} Hexahedron;

static Hexahedron box_hexahedron(NcBounds bounds) {
    static const NcVec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Hexahedron box = {.volume.count = 6};
    for (unsigned i = 0; i < 8; i++)
        box.corners[i] = nc_bounds_corner(bounds, i);
    for (unsigned i = 0; i < 3; i++) {
        box.volume.planes[i] = nc_plane_through(bounds.min, axes[i]);
        box.volume.planes[i + 3] = nc_plane_through(bounds.max, nc_vec3_scale(axes[i], -1));
    }
    return box;
}

/* Widens `bounds` by what is left of each edge of `shape` inside `volume`, as measured along `axes`. */
static NcBounds add_clipped_edges(NcBounds bounds, const Hexahedron *shape, const NcVolume *volume,
                                  const NcBasis *axes) {
    for (unsigned edge = 0; edge < 12; edge++) {
        unsigned from, to;
        nc_box_edge(edge, &from, &to);
        NcVec3 start = shape->corners[from], end = shape->corners[to];
        float enter = 0, leave = 1;
        for (uint32_t i = 0; i < volume->count; i++) {
            float at_start = nc_plane_distance(volume->planes[i], start),
                  at_end = nc_plane_distance(volume->planes[i], end);
            if (at_start < 0)
                enter = at_end < 0 ? INFINITY : fmaxf(enter, at_start / (at_start - at_end));
            else if (at_end < 0)
                leave = fminf(leave, at_start / (at_start - at_end));
        }
        if (enter > leave)
            continue;
        NcVec3 run = nc_vec3_sub(end, start);
        bounds = nc_bounds_add(bounds, nc_basis_measure(axes, nc_vec3_add(start, nc_vec3_scale(run, enter))));
        bounds = nc_bounds_add(bounds, nc_basis_measure(axes, nc_vec3_add(start, nc_vec3_scale(run, leave))));
    }
    return bounds;
}

/* Every corner of the overlap of two convex solids lies on an edge of one of them. */
static NcBounds overlap(const NcRenderView *view, float near, float far, const Hexahedron *scene, const NcBasis *axes) {
    Hexahedron slice = {.volume = nc_render_view_volume(view, near, far)};
    nc_render_view_corners(view, near, far, slice.corners);
    return add_clipped_edges(add_clipped_edges(NC_BOUNDS_EMPTY, &slice, &scene->volume, axes), scene, &slice.volume,
                             axes);
}

static float round_up_in_steps(float value, float steps_per_doubling) {
    return exp2f(ceilf(log2f(fmaxf(value, 1e-12f)) * steps_per_doubling) / steps_per_doubling);
}

/* `seen` is along the sun's axes from the eye, which lies at `eye` along those axes. */
static void place_cascade(NcShaderFrame *frame, uint32_t index, NcBounds seen, const NcBasis *sun, NcVec3 eye,
                          NcVolume *casters) {
    NcVec3 extent = nc_vec3_sub(seen.max, seen.min);
    float side = round_up_in_steps(fmaxf(extent.x, extent.y) * (1 + 4 * MARGIN_TEXELS / frame->shadow_size), 4);
    float texel = side / frame->shadow_size, margin = MARGIN_TEXELS * texel, depth = extent.z + 8 * margin;
    NcVec3 corner = {seen.min.x - margin, seen.min.y - margin, seen.min.z - 4 * margin};
    corner.x = (float)(floor(((double)corner.x + eye.x) / texel) * texel - eye.x);
    corner.y = (float)(floor(((double)corner.y + eye.y) / texel) * texel - eye.y);

    NcShaderCascade *cascade = &frame->cascades[index];
    cascade->texel = texel;
    cascade->scale = (NcVec3){1 / side, 1 / side, 1 / depth};
    cascade->offset = nc_vec3_scale(nc_vec3_mul(corner, cascade->scale), -1);

    NcVec3 x = nc_vec3_scale(sun->right, 2 / side), y = nc_vec3_scale(sun->up, 2 / side);
    NcVec3 z = nc_vec3_scale(sun->forward, 1 / depth), offset = cascade->offset;
    frame->to_clip[1 + index] = (NcMat4){
        {x.x, y.x, z.x, 0, x.y, y.y, z.y, 0, x.z, y.z, z.z, 0, 2 * offset.x - 1, 2 * offset.y - 1, offset.z, 1}};

    NcVec3 low = nc_vec3_add(corner, eye),
           high = nc_vec3_add(nc_vec3_add(seen.max, eye), (NcVec3){margin, margin, margin});
    *casters = (NcVolume){{{sun->right, -low.x},
                           {sun->up, -low.y},
                           {nc_vec3_scale(sun->right, -1), high.x},
                           {nc_vec3_scale(sun->up, -1), high.y},
                           {nc_vec3_scale(sun->forward, -1), high.z}},
                          5};
}

/* Chooses the depths at which cascades end, for a scene that is in view from `near` to `far`. Returns their number. */
static uint32_t split(const NcRenderView *view, float near, float far, float distance, float ends[NC_MAX_CASCADES]) {
    float last = round_up_in_steps(far / (1 - NC_CASCADE_FADE), 2);
    if (!view->perspective) {
        ends[0] = distance > 0 ? fminf(last, (near + distance) / (1 - NC_CASCADE_FADE)) : last;
        return 1;
    }
    float first = round_up_in_steps(near, 1) / 2;
    last = fminf(last, distance > 0 ? distance : fmaxf(USUAL_DISTANCE, first * 16));
    float ratio = NC_CLAMP(last / first, 1.0f, WIDEST_RATIO);
    uint32_t count = (uint32_t)NC_CLAMP(roundf(logf(ratio) / logf(DEPTH_RATIO)), 1.0f, (float)NC_MAX_CASCADES);
    for (uint32_t i = 0; i < count; i++)
        ends[i] = last / powf(ratio, (float)(count - 1 - i) / (float)count);
    return count;
}

void nc_cascades_fit(const NcRenderView *view, NcBounds scene, NcVec3 sun_direction, NcShadowSettings settings,
                     NcShaderFrame *frame, NcVolume casters[NC_MAX_CASCADES]) {
    frame->cascade_count = 0;
    if (scene.min.x > scene.max.x)
        return;

    /* All is measured from the eye. Padding gives a flat scene a thickness. */
    NcRenderView local = *view;
    local.eye = (NcVec3){0};
    float padding = nc_vec3_length(nc_vec3_sub(scene.max, scene.min)) * 1e-4f;
    NcVec3 pad = {padding, padding, padding};
    Hexahedron box = box_hexahedron((NcBounds){nc_vec3_sub(nc_vec3_sub(scene.min, view->eye), pad),
                                               nc_vec3_add(nc_vec3_sub(scene.max, view->eye), pad)});
    NcBounds in_view = overlap(&local, view->near, view->far, &box, &view->basis);
    if (in_view.min.z > in_view.max.z)
        return;

    /* Rows of an image run downward; following them keeps the winding of triangles. */
    NcBasis sun = nc_basis_facing(sun_direction, (NcVec3){0, 1, 0});
    sun.up = nc_vec3_scale(sun.up, -1);
    frame->to_sun = nc_shader_mat3_from_rows(sun.right, sun.up, sun.forward);
    frame->shadow_size = (float)settings.size;

    float ends[NC_MAX_CASCADES], start = view->near;
    uint32_t count = split(view, in_view.min.z, in_view.max.z, settings.distance, ends);
    for (uint32_t i = 0; i < count; i++) {
        NcBounds seen = overlap(&local, start, fmaxf(fminf(ends[i], view->far), start), &box, &sun);
        if (seen.min.z > seen.max.z)
            continue;
        uint32_t index = frame->cascade_count++;
        place_cascade(frame, index, seen, &sun, nc_basis_measure(&sun, view->eye), &casters[index]);
        frame->cascades[index].end = ends[i];
        start = ends[i] * (1 - NC_CASCADE_FADE);
    }
}
