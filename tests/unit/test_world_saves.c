/* Saves, and what damage to a save or to a scene blob does. */
#include "stage.h"

#include "pack/pack.h"
#include "tests/fuzz/world_exercise.h"

#include <math.h>

#define ENEMY                                                                                                       \
    "'Enemy': {'fields': {'hp': 'int', 'target': 'entity', 'tags': {'type': 'map', 'of': {'type': 'list', 'of': "   \
    "'string'}},"                                                                                                   \
    "  'on': 'bool', 'mood': {'type': 'enum', 'values': ['calm', 'angry']}, 'timer': {'type': 'int', 'transient': " \
    "true}}}"

typedef struct {
    void *window; /* not described, so not saved */
    NcString title;
    float score;
    NcEntity owner;
} Tally;

static NcComponent register_tally(NcWorld *world) {
    static const NcFieldInfo fields[] = {{"score", NC_VARIANT_FLOAT, offsetof(Tally, score), NULL},
                                         {"owner", NC_VARIANT_ENTITY, offsetof(Tally, owner), NULL},
                                         {"title", NC_VARIANT_STRING, offsetof(Tally, title), NULL}};
    Tally initial = {.window = world, .title = {"none", 4, 0}, .score = 1};
    NcComponentInfo info = {.name = "Tally",
                            .size = sizeof(Tally),
                            .initial = &initial,
                            .fields = fields,
                            .field_count = NC_COUNT_OF(fields)};
    NcComponent type;
    assert_ok(nc_component_register(world, &info, &type));
    return type;
}

static void play_a_while(Stage *stage) {
    stage_components(stage, ENEMY);
    stage_write(stage, "a.lua", "score");
    stage_scene(
        stage, "main.scene.json",
        "'hero': {'flags': ['persistent'], 'components': {'Script': {'path': 'a.lua'}}}, 'coin': {'parent': 'hero'},"
        "'foe': {'parent': 'hero', 'components': {'Enemy': {'target': 'hero', 'tags': {'a': ['x', 'y'], 'b': []}}}}");
    stage_scene(stage, "more.scene.json", "'tree': {}");
    stage_scene(stage, "shot.prefab.json",
                "'shot': {'components': {'Enemy': {'target': 'tail'}}}, 'tail': {'parent': 'shot'}");
    stage_play(stage);
    NcWorld *world = stage->world;
    NcEntity made;
    assert_ok(nc_scene_add(world, "more.scene.json"));
    assert_ok(nc_scene_spawn(world, "shot.prefab.json", &(NcSpawnOptions){.position = &(NcVec3){1, 2, 3}}, NULL));
    assert_ok(
        nc_entity_create(world, &(NcEntityOptions){.parent = stage_entity(stage, "shot:1/tail"), .layer = 2}, &made));
    assert_ok(nc_entity_destroy(world, stage_entity(stage, "coin")));
    assert_ok(nc_entity_set_name(world, stage_entity(stage, "foe"), "Bob"));
    assert_ok(nc_component_add(world, made, register_tally(world), NULL));
    assert_ok(nc_field_set(world, made, "Tally.owner",
                           (NcVariant){NC_VARIANT_ENTITY, {.entity = stage_entity(stage, "foe")}}));
    stage_set_int(stage, "hero", "Script.properties.score", 12);
    stage_set_int(stage, "foe", "Enemy.timer", 5);
    assert_ok(nc_world_save(world, stage_path(stage, "slot")));
}

static void load(Stage *stage) {
    assert_ok(nc_world_load(stage->world, stage_path(stage, "slot")));
    assert_ok(nc_scene_apply(stage->world));
}

STAGE_TEST(a_save_brings_back_the_whole_world) {
    play_a_while(stage);
    NcStr saved = stage_dump(stage);
    NcEntity old_hero = stage_entity(stage, "hero");
    stage_set_int(stage, "hero", "Script.properties.score", 99);
    assert_ok(nc_entity_create(stage->world, &(NcEntityOptions){.flags = NC_ENTITY_PERSISTENT}, NULL));
    load(stage);
    assert_str(stage_dump(stage), saved.data);
    assert_false(nc_entity_is_alive(stage->world, old_hero));

    stage_mount(stage, false);
    NcComponent tally = register_tally(stage->world);
    load(stage);
    assert_str(stage_dump(stage), saved.data);
    assert_str(stage_value(stage, "entity:2", "Tally"), "{'score': 1, 'owner': 'foe', 'title': 'none'}");
    assert_ptr_equal(((const Tally *)nc_component_get(stage->world, stage_entity(stage, "entity:2"), tally))->window,
                     stage->world);
    assert_str(stage_value(stage, "foe", "Enemy.timer"), "0");
    assert_ok(nc_scene_spawn(stage->world, "shot.prefab.json", NULL, NULL));
    assert_ok(nc_scene_unload(stage->world, "more.scene.json"));
    assert_str(stage_tree(stage), "hero(foe) shot:1(shot:1/tail(entity:2)) shot:3(shot:3/tail)");
}

STAGE_TEST(a_save_opens_after_its_fields_have_changed) {
    stage_components(stage,
                     "'Gone': {'fields': {}}, 'Enemy': {'fields': {'health': 'int', 'old': 'string', 'size': 'vec2',"
                     " 'mood': {'type': 'enum', 'values': ['calm', 'angry', 'lost']}, 'kind': 'string',"
                     " 'bag': {'type': 'list', 'of': {'type': 'struct', 'fields': {'n': 'int', 'm': {'type': 'enum', "
                     "'values': ['p', 'q']}}}}}}");
    stage_write(stage, "a.lua", "old score");
    stage_scene(stage, "main.scene.json",
                "'a': {'components': {'Gone': {}, 'Script': {'path': 'a.lua', 'properties': {'score': 4}}, 'Enemy': "
                "{'health': 7,"
                " 'old': 'x', 'size': [1, 2], 'mood': 'angry', 'kind': 'text', 'bag': [{'n': 3, 'm': 'q'}]}}}");
    stage_play(stage);
    assert_ok(nc_world_save(stage->world, stage_path(stage, "slot")));

    stage_components(
        stage,
        "'Enemy': {'fields': {'vigour': {'type': 'float', 'renamed_from': 'health'}, 'size': 'vec3',"
        " 'added': {'type': 'int', 'default': 5}, 'mood': {'type': 'enum', 'values': ['angry', 'sad', 'calm']}, "
        "'kind': 'bool',"
        " 'bag': {'type': 'list', 'of': {'type': 'struct', 'fields': {'count': {'type': 'int', 'renamed_from': 'n'},"
        " 'm': {'type': 'enum', 'values': ['r', 'p']}}}}}}");
    stage_write(stage, "a.lua", "new score");
    stage_scene(stage, "main.scene.json", "'b': {'components': {'Script': {'path': 'a.lua'}}}");
    stage_play(stage);
    load(stage);
    assert_str(stage_tree(stage), "a");
    assert_str(stage_value(stage, "a", "Enemy"), "{'added': 5, 'bag': [{'count': 3, 'm': 'r'}], 'kind': false, 'mood': "
                                                 "'angry', 'size': [1, 2, 0], 'vigour': 7}");
    assert_str(stage_value(stage, "a", "Script.properties"), "{'new': 0, 'score': 4}");
    assert_non_null(strstr(nc_buffer_str(&stage->log).data, "the component Gone no longer exists"));
}

STAGE_TEST(whatever_c_leaves_in_memory_is_saved_as_a_valid_value) {
    stage_scene(stage, "main.scene.json", "'a': {'components': {'Light': {}}}");
    stage_play(stage);
    NcStr clean = stage_dump(stage);
    NcLight *light = nc_component_edit(stage->world, stage_entity(stage, "a"), NC_COMPONENT_LIGHT);
    light->intensity = NAN;
    light->type = 77;
    assert_ok(nc_world_save(stage->world, stage_path(stage, "slot")));
    load(stage);
    assert_str(stage_dump(stage), clean.data);
}

static NcBytes read_whole(Stage *stage, const char *path) {
    NcBytes bytes;
    assert_true(nc_os_read_file(&stage->arena, nc_str(path), UINT32_MAX, &bytes, NULL));
    return bytes;
}

STAGE_TEST(every_cut_and_every_changed_byte_of_a_save_is_refused) {
    play_a_while(stage);
    NcStr before = stage_dump(stage);
    const char *path = stage_path(stage, "slot");
    NcBytes good = read_whole(stage, path);
    uint8_t *bytes = (uint8_t *)good.data;
    for (size_t at = 0; at < good.size; at++) {
        stage_overwrite(path, (NcBytes){bytes, at});
        assert_result(nc_world_load(stage->world, path), NC_ERROR_DAMAGED);
        bytes[at] ^= 0x10;
        stage_overwrite(path, good);
        assert_result(nc_world_load(stage->world, path), NC_ERROR_DAMAGED);
        bytes[at] ^= 0x10;
    }
    assert_result(nc_world_load(stage->world, stage->pack.data), NC_ERROR_DAMAGED);
    assert_result(nc_world_load(stage->world, stage_path(stage, "none")), NC_ERROR_NOT_FOUND);
    assert_result(nc_world_save(stage->world, stage_path(stage, "slot/below")), NC_ERROR_IO);
    assert_ok(nc_scene_apply(stage->world));
    assert_str(stage_dump(stage), before.data);
}

static NcBytes read_entry(Stage *stage, const char *path, const char *name, NcAssetKind kind) {
    NcPack pack;
    NcBytes blob;
    assert_true(nc_pack_open_bytes(&pack, nc_str(path), read_whole(stage, path), NULL));
    assert_true(nc_pack_load(&pack, nc_pack_find(&pack, nc_str(name), kind), &stage->arena, &blob, NULL));
    nc_pack_close(&pack);
    return (NcBytes){nc_arena_copy(&stage->arena, blob.data, blob.size), blob.size};
}

/* The checksums are right here, so the checks behind them are what stands between the bytes and the world. */
STAGE_TEST(a_damaged_scene_blob_is_refused_or_harmless) {
    play_a_while(stage);
    NcBytes good = read_entry(stage, stage->pack.data, "main.scene.json", NC_ASSET_SCENE);
    NcBytes blob = read_entry(stage, stage->pack.data, "main.scene.json", NC_ASSET_SCENE);
    assert_true(world_exercise_scene(blob, good));
    size_t refused = 0;
    for (size_t at = 0; at < blob.size; at++) {
        assert_false(world_exercise_scene((NcBytes){blob.data, at}, good));
        ((uint8_t *)blob.data)[at] ^= at % 3 ? 0x01 : 0x80;
        refused += !world_exercise_scene(blob, good);
        ((uint8_t *)blob.data)[at] = good.data[at];
    }
    assert_true(refused > blob.size / 4);
}

STAGE_TEST(damaged_origins_are_refused_or_harmless) {
    play_a_while(stage);
    NcBytes entities = read_entry(stage, stage_path(stage, "slot"), "save:entities", NC_ASSET_NONE);
    NcBytes origins = read_entry(stage, stage_path(stage, "slot"), "save:origins", NC_ASSET_NONE);
    assert_true(world_exercise_save(entities, origins));
    size_t refused = 0;
    for (size_t at = 0; at < origins.size; at++) {
        assert_false(world_exercise_save(entities, (NcBytes){origins.data, at}));
        ((uint8_t *)origins.data)[at] ^= 2;
        refused += !world_exercise_save(entities, origins);
        ((uint8_t *)origins.data)[at] ^= 2;
    }
    assert_true(refused > origins.size / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_CASE(a_save_brings_back_the_whole_world),
        STAGE_CASE(a_save_opens_after_its_fields_have_changed),
        STAGE_CASE(whatever_c_leaves_in_memory_is_saved_as_a_valid_value),
        STAGE_CASE(every_cut_and_every_changed_byte_of_a_save_is_refused),
        STAGE_CASE(a_damaged_scene_blob_is_refused_or_harmless),
        STAGE_CASE(damaged_origins_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
