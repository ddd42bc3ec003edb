/* Catch the falling gems. The scene and the prefab come from the sample's pack; the rules are here.

       cc catch.c -o catch $(pkg-config --cflags --libs nckit)
       ./catch ../build/sample.ncpak

   It takes every option of ncplay. */
#include <nckit/nckit.h>

#include <stdio.h>

#define HALF_WIDTH 6.0f
#define PADDLE_SPEED 9.0f

typedef struct {
    float speed;
} Falling;

typedef struct {
    NcComponent falling;
    float until_next;
    int dropped, caught, missed;
} Game;

static NcResult setup(void *user, NcApp *app) {
    Game *game = user;
    NcComponentInfo info = {.name = "Falling", .size = sizeof(Falling)};
    NcResult result = nc_component_register(nc_app_world(app), &info, &game->falling);
    return result == NC_OK ? nc_scene_change(nc_app_world(app), "c_game/catch.scene.json") : result;
}

static float move_paddle(NcWorld *world, const NcInput *input, float seconds) {
    NcTransform *paddle = nc_component_edit(world, nc_entity_find(world, "paddle"), NC_COMPONENT_TRANSFORM);
    if (!paddle)
        return 0;
    if (nc_input_down(input, nc_button_find("left")) && paddle->position.x > -HALF_WIDTH)
        paddle->position.x -= PADDLE_SPEED * seconds;
    if (nc_input_down(input, nc_button_find("right")) && paddle->position.x < HALF_WIDTH)
        paddle->position.x += PADDLE_SPEED * seconds;
    return paddle->position.x;
}

static void drop_gem(Game *game, NcWorld *world) {
    NcVec3 start = {(float)((game->dropped * 7 + 5) % 11 - 5), 9, 0};
    NcEntity gem;
    if (nc_scene_spawn(world, "c_game/gem.prefab.json", &(NcSpawnOptions){.position = &start}, &gem) == NC_OK)
        nc_component_add(world, gem, game->falling, &(Falling){4 + 0.1f * (float)game->dropped++});
}

static void update(void *user, NcApp *app, float seconds) {
    Game *game = user;
    NcWorld *world = nc_app_world(app);
    float paddle_x = move_paddle(world, nc_app_input(app), seconds);
    game->until_next -= seconds;
    if (game->until_next <= 0) {
        drop_gem(game, world);
        game->until_next = 1.2f;
    }
    for (NcView view = nc_view(world, (NcComponent[]){game->falling, NC_COMPONENT_TRANSFORM}, 2);
         nc_view_next(&view);) {
        const Falling *falling = view.components[0];
        NcTransform *gem = nc_view_edit(world, &view, 1);
        gem->position.y -= falling->speed * seconds;
        if (gem->position.y > 0.5f)
            continue;
        if (gem->position.x > paddle_x - 1.3f && gem->position.x < paddle_x + 1.3f)
            game->caught++;
        else if (++game->missed == 5)
            nc_app_quit(app, 0);
        nc_entity_destroy(world, view.entity);
    }
}

static void draw(void *user, const NcWorld *world, NcDraw *canvas) {
    (void)world;
    const Game *game = user;
    char score[64];
    snprintf(score, sizeof score, "Caught %d, missed %d of 5", game->caught, game->missed);
    nc_draw_text(canvas, score, (NcVec2){20, 16}, 0, 0);
}

static void finish(void *user, NcApp *app) {
    (void)app;
    printf("caught %d\n", ((const Game *)user)->caught);
}

int main(int argc, char **argv) {
    Game game = {0};
    return nc_app_main(argc, argv,
                       &(NcGame){.setup = setup, .update = update, .draw = draw, .finish = finish, .user = &game});
}
