/* A test of one resolved entity, as the rules of project.json and `scenec find --where` write it:

       Enemy   !Enemy   Enemy.drops.gold   Enemy.hp>=5   layer!=3   flags=static   id~enemy_*

   A part with no comparison asks whether the entity has it. A comparison of a part that it lacks is false. */
#pragma once

#include "scene/selector.h"

typedef enum {
    NC_CONDITION_HAS,
    NC_CONDITION_LACKS,
    NC_CONDITION_EQUAL,
    NC_CONDITION_UNEQUAL,
    NC_CONDITION_AT_MOST,
    NC_CONDITION_AT_LEAST,
    NC_CONDITION_LESS,
    NC_CONDITION_GREATER,
    NC_CONDITION_MATCHES,
} NcConditionKind;

typedef struct {
    NcStr text; /* all of it, as written */
    NcConditionKind kind;
    NcSelector selector; /* has no steps for `id` */
    NcStr operand;

    const NcComponentType *component; /* NULL for `id` and the entity's own keys */
    NcEntityKey key;
    size_t field; /* of the component, where the selector names one */

    /* The operand as a value of `type`. A script's property has its type only from the entity at hand. */
    NcArena *arena;
    const NcType *type;
    NcValue value;
    double number;
    unsigned flags, flag_mask;
    bool fits;
    bool is_of_property;
} NcCondition;

/* Checks the text against the schema as far as no entity is needed. A value that the part can never have is a message
   of `unfit`, and all else an error. The condition borrows `text`, `schema` and `arena`. */
NC_MUST_USE bool nc_condition_read(NcCondition *condition, NcStr text, const NcSchema *schema, NcArena *arena,
                                   NcLocation where, NcSeverity unfit, NcDiag *diag);

/* Changes a condition that `is_of_property`. Any other may be shared by threads. */
bool nc_condition_holds(NcCondition *condition, const NcFlatEntity *entity);
