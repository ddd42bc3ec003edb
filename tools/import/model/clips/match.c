#include "import/model/clips/match.h"

#include "import/model/clips/curve.h"
#include "import/model/mend/tree.h"

/* What a node of the file is to the model. */
typedef struct {
    uint32_t node; /* or NC_MODEL_NONE */
    bool has_match_above, has_other_parent;
    bool is_holder; /* see unmatch_holders */

    /* Exporters differ in what they put above a skeleton: a node that turns it upright and scales centimetres, or
       none. These take a position and a rotation from the space of the node's parent in the file to that in the model.
     */
    NcMat4 positions;
    NcQuat rotation;
    float unit; /* what multiplies the positions of its children */
} Match;

/* The first few of some names, each once. */
typedef struct {
    NcBuffer text;
    NcMap seen;
} NameList;

enum { MAX_LISTED = 24 };

static void list_name(NameList *list, NcStr name) {
    size_t count = list->seen.count;
    if (nc_map_add(&list->seen, name, count) == count && count < MAX_LISTED)
        nc_buffer_format(&list->text, "%s'%.*s'", count ? ", " : "", NC_STR_ARG(name));
}

/* Empty where there are none. Frees the list. */
static NcStr finish_list(NameList *list, NcArena *arena) {
    if (list->seen.count > MAX_LISTED)
        nc_buffer_format(&list->text, " and %zu more", list->seen.count - MAX_LISTED);
    nc_map_free(&list->seen);
    return nc_buffer_finish(&list->text, arena);
}

/* ---- Nodes ---- */

/* Mixamo and Maya put a namespace before each bone's name, as in "mixamorig1:Hips", and not always the same one. */
static NcStr name_to_match(NcStr name, bool drops_namespace) {
    size_t colon = drops_namespace ? nc_str_find_last_char(name, ':') : NC_NOT_FOUND;
    return colon == NC_NOT_FOUND ? name : nc_str_from(name, colon + 1);
}

/* Sets each match's `node`, and returns how many have one. Where a name repeats, the second in the file matches the
   second in the model. */
static size_t match_names(Match *matches, const NcRawModel *model, const NcRawModel *file, bool drops_namespace) {
    NcArena *arena = &model->import->arena;
    NcMap nodes = {0}, model_suffixes = {0}, file_suffixes = {0};
    for (size_t i = 0; i < model->nodes.count; i++) {
        NcStr name = name_to_match(model->nodes.items[i].name, drops_namespace);
        nc_map_put(&nodes, nc_raw_unique_name(&model_suffixes, name, arena), i);
    }
    size_t count = 0;
    for (size_t i = 0; i < file->nodes.count; i++) {
        NcStr name = name_to_match(file->nodes.items[i].name, drops_namespace);
        matches[i].node = (uint32_t)nc_map_get(&nodes, nc_raw_unique_name(&file_suffixes, name, arena));
        count += matches[i].node != NC_MODEL_NONE;
    }
    nc_map_free(&nodes);
    nc_map_free(&model_suffixes);
    nc_map_free(&file_suffixes);
    return count;
}

/* By node of the model: whether it has joints below it, and is none itself. */
static bool *find_holders(const NcRawModel *model) {
    const NcRawNode *nodes = model->nodes.items;
    bool *is_joint = nc_alloc_zero(model->nodes.count, sizeof *is_joint);
    bool *holds = nc_alloc_zero(model->nodes.count, sizeof *holds);
    for (size_t i = 0; i < model->nodes.count; i++)
        for (uint32_t k = 0; k < nodes[i].joint_count; k++)
            if (nodes[i].joints[k].node != NC_MODEL_NONE)
                is_joint[nodes[i].joints[k].node] = true;
    for (size_t i = model->nodes.count; i-- > 0;) {
        if ((holds[i] || is_joint[i]) && nodes[i].parent != NC_MODEL_NONE)
            holds[nodes[i].parent] = true;
        holds[i] &= !is_joint[i];
    }
    free(is_joint);
    return holds;
}

/* Exporters that bake every node give keys to those that stand still, with some noise. */
static bool moves(const NcRawTrack *track, const NcRawNode *node) {
    NcQuat q = node->rotation;
    NcVec3 v = track->kind == NC_TRACK_POSITION ? node->position : node->scale;
    NcLanes own = track->kind == NC_TRACK_ROTATION ? (NcLanes){q.x, q.y, q.z, q.w} : (NcLanes){v.x, v.y, v.z, 0};
    for (size_t key = 0; key < track->key_count; key++) {
        NcLanes value = nc_curve_value(track, track->times[key], false);
        NcLanes change = track->kind == NC_TRACK_ROTATION && nc_lanes_dot(value, own) < 0 ? value + own : value - own;
        if (nc_lanes_dot(change, change) > 1e-9f)
            return true;
    }
    return false;
}

static bool are_in_other_units(float size_a, float size_b) {
    return size_a > 20 * size_b || size_b > 20 * size_a;
}

/* Whether two nodes differ as exporters make them differ, in the axis that is up or in their unit. An author's turn
   about the vertical, or a character that was made twice as large, is not that. */
static bool are_in_other_spaces(const NcMat4 *a, const NcMat4 *b) {
    float size_a = nc_vec3_length(nc_mat4_column(a, 1)), size_b = nc_vec3_length(nc_mat4_column(b, 1));
    NcVec3 up_a = nc_vec3_normalize((NcVec3){a->m[1], a->m[5], a->m[9]}, (NcVec3){0, 1, 0});
    NcVec3 up_b = nc_vec3_normalize((NcVec3){b->m[1], b->m[5], b->m[9]}, (NcVec3){0, 1, 0});
    return nc_vec3_dot(up_a, up_b) < 0.5f || are_in_other_units(size_a, size_b);
}

/* Blender's "Armature" stands upright in glTF and lies on its back in FBX. Such a node is taken for a part of what lies
   above the skeleton, although the model has one of its name. One that a clip moves has to stay matched. */
static void unmatch_holders(Match *matches, const NcRawModel *model, const NcRawModel *file) {
    bool *holds = find_holders(model);
    for (size_t i = 0; i < file->nodes.count; i++)
        matches[i].is_holder =
            matches[i].node != NC_MODEL_NONE && holds[matches[i].node] &&
            are_in_other_spaces(&file->nodes.items[i].world, &model->nodes.items[matches[i].node].world);
    free(holds);
    for (const NcRawClip *clip = file->clips.items; clip < NC_ARRAY_END(&file->clips); clip++)
        for (const NcRawTrack *track = clip->tracks; track < clip->tracks + clip->track_count; track++)
            if (matches[track->node].is_holder && moves(track, &file->nodes.items[track->node]))
                matches[track->node] = (Match){.node = matches[track->node].node, .has_other_parent = true};
    for (size_t i = 0; i < file->nodes.count; i++) {
        uint32_t parent = file->nodes.items[i].parent;
        matches[i].has_match_above =
            parent != NC_MODEL_NONE && (matches[parent].has_match_above || matches[parent].node != NC_MODEL_NONE);
        matches[i].is_holder &= !matches[i].has_match_above;
        if (matches[i].is_holder)
            matches[i].node = NC_MODEL_NONE;
    }
}

/* Below a holder, the skeleton stays where the model has that. */
static void find_space(Match *match, const NcRawModel *model, const NcMat4 *file_parent, bool is_below_holder) {
    uint32_t parent = model->nodes.items[match->node].parent;
    NcMat4 to = NC_MAT4_IDENTITY;
    if (parent != NC_MODEL_NONE && !nc_mat4_invert(&model->nodes.items[parent].world, &to))
        return;
    NcMat4 change = nc_mat4_mul(&to, file_parent);
    if (is_below_holder)
        change.m[12] = change.m[13] = change.m[14] = 0;
    NcVec3 position, scale;
    NcQuat rotation;
    if (nc_mat4_decompose(&change, &position, &rotation, &scale) && scale.x > 0 && scale.x < 1e6f &&
        nc_vec3_length(position) < 1e15f) {
        match->positions = change;
        match->rotation = rotation;
        match->unit = scale.x;
    } else {
        match->has_other_parent = true;
    }
}

static Match *match_nodes(const NcRawModel *model, const NcRawModel *file) {
    Match *matches = nc_alloc_zero(file->nodes.count, sizeof *matches);
    size_t exact_count = match_names(matches, model, file, false);
    if (match_names(matches, model, file, true) <= exact_count)
        match_names(matches, model, file, false);
    unmatch_holders(matches, model, file);
    for (size_t i = 0; i < file->nodes.count; i++) {
        uint32_t parent = file->nodes.items[i].parent;
        Match above = parent == NC_MODEL_NONE ? (Match){.node = NC_MODEL_NONE, .unit = 1} : matches[parent];
        Match *match = &matches[i];
        match->positions = (NcMat4){{[0] = above.unit, [5] = above.unit, [10] = above.unit, [15] = 1}};
        match->rotation = NC_QUAT_IDENTITY;
        match->unit = above.unit;
        if (match->node != NC_MODEL_NONE && match->has_match_above)
            match->has_other_parent |=
                above.node == NC_MODEL_NONE || model->nodes.items[match->node].parent != above.node;
        else if (match->node != NC_MODEL_NONE)
            find_space(match, model, parent == NC_MODEL_NONE ? &NC_MAT4_IDENTITY : &file->nodes.items[parent].world,
                       above.is_holder);
    }
    return matches;
}

static void note_namespace(const Match *matches, const NcRawModel *model, const NcRawModel *file) {
    for (size_t i = 0; i < file->nodes.count; i++) {
        NcStr name = file->nodes.items[i].name;
        NcStr own = matches[i].node == NC_MODEL_NONE ? name : model->nodes.items[matches[i].node].name;
        if (nc_str_equal(name, own) || !nc_str_equal(name_to_match(name, true), name_to_match(own, true)))
            continue;
        nc_diag_note(&file->import->diag, NC_CODE_APPROXIMATED, nc_location_file(file->import->request.path),
                     "bones are matched without their namespaces, such as '%.*s' with '%.*s' of %.*s", NC_STR_ARG(name),
                     NC_STR_ARG(own), NC_STR_ARG(model->import->request.path));
        return;
    }
}

/* A file may hold centimetres and not say so. Its keys would then stretch every bone. */
static void check_sizes(const Match *matches, const NcRawModel *model, NcRawModel *file) {
    float own = 0, other = 0;
    for (size_t i = 0; i < file->nodes.count; i++) {
        if (matches[i].node == NC_MODEL_NONE || !matches[i].has_match_above)
            continue;
        own += nc_vec3_length(model->nodes.items[matches[i].node].position);
        other += nc_vec3_length(file->nodes.items[i].position) * matches[i].unit;
    }
    if (own > 0 && other > 0 && are_in_other_units(own, other))
        NC_RAW_APPROXIMATED(file, "the bones are %.3g times as long as in %.*s, so export both files in one unit",
                            (double)(other / own), NC_STR_ARG(model->import->request.path));
}

/* ---- Tracks ---- */

/* Empty where the node has no such target. */
static NcStr target_name(const NcRawModel *model, uint32_t node, uint32_t target) {
    uint32_t mesh = model->nodes.items[node].mesh;
    if (mesh == NC_MODEL_NONE || target >= model->meshes.items[mesh].target_count)
        return NC_STR("");
    return nc_raw_target_name(&model->meshes.items[mesh], target, &model->import->arena);
}

/* Most often it has the same number in both. */
static bool match_target(NcRawTrack *track, const NcRawModel *model, NcStr name) {
    if (name.size && nc_str_equal(target_name(model, track->node, track->target), name))
        return true;
    for (track->target = 0;; track->target++) {
        NcStr own = target_name(model, track->node, track->target);
        if (own.size == 0 || nc_str_equal(own, name))
            return own.size > 0;
    }
}

static void change_space(NcRawTrack *track, const Match *match, NcArena *arena) {
    NcQuat q = match->rotation;
    NcMat4 times_q = {{q.w, q.z, -q.y, -q.x, -q.z, q.w, q.x, -q.y, q.y, -q.x, q.w, -q.z, q.x, q.y, q.z, q.w}};
    const NcMat4 *matrix = track->kind == NC_TRACK_ROTATION ? &times_q : &match->positions;
    if (track->kind <= NC_TRACK_ROTATION && !nc_tree_is_identity(matrix))
        nc_curve_transform(track, matrix, arena);
}

void nc_clips_match(NcRawModel *model, NcRawModel *file) {
    NcImport *import = file->import;
    NcStr model_path = model->import->request.path;
    nc_raw_update_world(model);
    nc_raw_update_world(file);
    Match *matches = match_nodes(model, file);
    note_namespace(matches, model, file);
    check_sizes(matches, model, file);
    NameList lost_list = {0}, moved_list = {0};
    for (size_t i = 0; i < file->clips.count; i++) {
        NcRawClip clip = file->clips.items[i];
        uint32_t kept = 0;
        for (size_t k = 0; k < clip.track_count; k++) {
            NcRawTrack track = clip.tracks[k];
            const Match *match = &matches[track.node];
            NcStr name = file->nodes.items[track.node].name, target = target_name(file, track.node, track.target);
            track.node = match->node;
            if (match->is_holder)
                continue;
            if (match->node == NC_MODEL_NONE) {
                list_name(&lost_list, name);
            } else if (track.kind == NC_TRACK_WEIGHT && !match_target(&track, model, target)) {
                list_name(&lost_list, target);
            } else {
                if (match->has_other_parent && track.kind != NC_TRACK_WEIGHT)
                    list_name(&moved_list, name);
                change_space(&track, match, &import->arena);
                clip.tracks[kept++] = track;
            }
        }
        clip.track_count = kept;
        NC_ARRAY_PUSH(&model->clips, clip);
    }
    free(matches);

    NcStr lost = finish_list(&lost_list, &import->arena), moved = finish_list(&moved_list, &import->arena);
    if (lost.size)
        nc_diag_warning(&import->diag, NC_CODE_NOT_IMPORTED, nc_location_file(import->request.path),
                        "the clips move bones or morph targets that %.*s lacks: %.*s", NC_STR_ARG(model_path),
                        NC_STR_ARG(lost));
    if (moved.size)
        NC_RAW_APPROXIMATED(
            file, "these bones have other parents or axes in %.*s, so export both files from one skeleton: %.*s",
            NC_STR_ARG(model_path), NC_STR_ARG(moved));
}
