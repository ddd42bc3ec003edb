#include "scenec/edit/excerpt.h"

#include "base/escape.h"

void nc_excerpt_add(NcExcerpt *excerpt, NcEdit *edit, NcStr id, const NcSplice *member) {
    NcArenaMark mark = nc_arena_mark(&edit->scratch);
    nc_buffer_put_text(&excerpt->text, excerpt->text.size ? ",\n" : "{\"entities\": {\n");
    nc_escape_json(&excerpt->text, id);
    nc_buffer_put_text(&excerpt->text, ": ");
    nc_buffer_put_str(&excerpt->text, member ? nc_splice_text(member, &edit->scratch) : NC_STR("{}"));
    nc_arena_rewind(&edit->scratch, mark);
}

const NcResolved *nc_excerpt_resolve(NcExcerpt *excerpt, NcEdit *edit) {
    nc_buffer_put_text(&excerpt->text, excerpt->text.size ? "\n}}" : "{}");
    if (!nc_document_open(&excerpt->document, NC_STR(""), nc_str_bytes(nc_buffer_str(&excerpt->text)), &excerpt->diag))
        return NULL;
    excerpt->resolver = nc_resolver_open(&edit->planner.project, nc_edit_resolver_options(edit), &excerpt->diag);
    return nc_resolver_resolve_document(excerpt->resolver, NC_STR(""), &excerpt->document);
}

const NcResolved *nc_excerpt_resolve_instance(NcExcerpt *excerpt, NcDraft *draft, NcSplice *member) {
    NcEdit *edit = draft->edit;
    nc_excerpt_add(excerpt, edit, nc_splice_key(member), member);
    const NcResolved *scene = nc_excerpt_resolve(excerpt, edit);
    for (size_t i = 0; i < excerpt->diag.messages.count; i++) {
        const NcMessage *message = &excerpt->diag.messages.items[i];
        bool leads_out = message->code == NC_CODE_UNKNOWN_PARENT || message->code == NC_CODE_DANGLING_REFERENCE;
        if (message->severity != NC_SEVERITY_ERROR || (leads_out && !message->where.file.size))
            continue;
        nc_edit_error(edit, draft, message->code,
                      "the instance '%.*s' has an error, so a copy would lose something: %.*s",
                      NC_STR_ARG(nc_splice_key(member)), NC_STR_ARG(message->text));
        nc_diag_hint(edit->diag, "`scenec check` shows where");
        return NULL;
    }
    return scene;
}

void nc_excerpt_free(NcExcerpt *excerpt) {
    nc_resolver_close(excerpt->resolver);
    nc_document_close(&excerpt->document);
    nc_diag_free(&excerpt->diag);
    nc_buffer_free(&excerpt->text);
    *excerpt = (NcExcerpt){0};
}
