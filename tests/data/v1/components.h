/* A project's components. Written by `scenec header`: do not edit.

   Bind a struct T, which checks it against the pack's layout, with NC_COMPONENT_BIND(world, T, &type).
   Where T is not spelt as its component is, use
   nc_component_bind(world, NC_NAME_T, sizeof(T), NC_LAYOUT_T, &type). */
#ifndef NCKIT_GAME_FROZEN_COMPONENTS_H
#define NCKIT_GAME_FROZEN_COMPONENTS_H

#include <nckit/types.h>

typedef struct {
    int32_t count;
    NcString item;
} EverythingDropsItem;

enum {
    EVERYTHING_MOOD_CALM = 0,
    EVERYTHING_MOOD_ANGRY = 1
};

typedef struct {
    NcString key;
    float value;
} EverythingStatsEntry;

typedef struct {
    int32_t count;
    /* Of EverythingDropsItem. */
    NcList drops;
    NcVec4 four;
    /* "friend". */
    NcEntity friend_;
    NcString label;
    /* One of EVERYTHING_MOOD_... */
    int32_t mood;
    bool on;
    float ratio;
    NcAsset spawns;
    /* Of EverythingStatsEntry. */
    NcDictionary stats;
    /* Of int32_t. */
    NcList steps;
    NcVec3 three;
    float timer;
    NcColor tint;
    NcQuat turn;
    NcVec2 two;
} Everything;

#define NC_LAYOUT_Everything UINT64_C(0x62c371624ce89acd)
#define NC_NAME_Everything "Everything"

#endif
