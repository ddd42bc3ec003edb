// The steps of world_registry.c on EnTT. Its entities get a Transform and a name, as ours are born with; they get no
// world matrix and no place in a hierarchy, which ours also have.
#include <entt/entity/registry.hpp>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace {

constexpr int count = 1000000, rounds = 10;

struct Transform {
    float position[3] = {0, 0, 0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
};

struct Name {
    const char *text = "Entity";
};

struct Velocity {
    float x, y, z;
};

using Clock = std::chrono::steady_clock;

Clock::time_point report(const char *step, Clock::time_point start, int times) {
    std::printf("%s %.3f\n", step,
                std::chrono::duration<double, std::nano>(Clock::now() - start).count() / count / times);
    return Clock::now();
}

[[gnu::noinline]] float iterate_one(entt::registry &registry) {
    float sum = 0;
    registry.view<const Transform>().each([&](const Transform &transform) { sum += transform.scale[0]; });
    return sum;
}

[[gnu::noinline]] float iterate_two(entt::registry &registry) {
    float sum = 0;
    registry.view<const Transform, const Velocity>().each(
        [&](const Transform &transform, const Velocity &velocity) { sum += transform.scale[0] * velocity.x; });
    return sum;
}

[[gnu::noinline]] float get_all(entt::registry &registry, const std::vector<entt::entity> &entities) {
    float sum = 0;
    for (entt::entity entity : entities)
        sum += registry.get<Transform>(entity).scale[0];
    return sum;
}

} // namespace

int main() {
    entt::registry registry;
    std::vector<entt::entity> entities(count), shuffled(count);
    double sum = 0;

    auto start = Clock::now();
    for (entt::entity &entity : entities) {
        entity = registry.create();
        registry.emplace<Transform>(entity);
        registry.emplace<Name>(entity);
    }
    start = report("create", start, 1);

    for (entt::entity entity : entities)
        registry.emplace<Velocity>(entity, 2.0f, 0.0f, 0.0f);
    start = report("add", start, 1);

    for (int round = 0; round < rounds; round++)
        sum += iterate_one(registry);
    start = report("iterate_one", start, rounds);

    for (int round = 0; round < rounds; round++)
        sum += iterate_two(registry);
    report("iterate_two", start, rounds);

    std::mt19937 random(1);
    for (entt::entity &entity : shuffled)
        entity = entities[random() % count];
    start = Clock::now();
    sum += get_all(registry, shuffled);
    start = report("random_get", start, 1);

    for (entt::entity entity : entities)
        registry.remove<Velocity>(entity);
    start = report("remove", start, 1);

    for (entt::entity entity : entities)
        registry.destroy(entity);
    report("destroy", start, 1);

    std::printf("checksum %.0f\n", sum + double(registry.storage<Transform>().size()));
}
