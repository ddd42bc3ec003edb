/* An editor's tree as text again: views of what was not edited, with the commas and brackets that edits moved. */
#include "source/splice_tree.h"

typedef struct {
    NcStr source; /* the document's text */
    NcStr line_end;
    NcStrArray *pieces;
    size_t first_piece;
    bool in_line_comment;
} Writer;

/* Grows the last piece where the document goes on with the same bytes, so that pieces are as few as the edits. */
static void put(Writer *writer, NcStr text) {
    if (text.size == 0)
        return;
    if (writer->pieces->count > writer->first_piece) {
        NcStr *last = &NC_ARRAY_LAST(writer->pieces);
        size_t end = (uintptr_t)last->data + last->size - (uintptr_t)writer->source.data;
        if (end >= last->size && end < writer->source.size &&
            (text.data == writer->source.data + end || (text.size == 1 && text.data[0] == writer->source.data[end]))) {
            last->size += text.size;
            return;
        }
    }
    NC_ARRAY_PUSH(writer->pieces, text);
}

static void put_line_rest(Writer *writer, NcStr trivia) {
    put(writer, trivia);
    writer->in_line_comment = nc_trivia_ends_in_line_comment(trivia);
}

/* An edit may have taken away the line end that closed a comment. */
static void put_lead(Writer *writer, NcStr trivia) {
    if (writer->in_line_comment && !nc_trivia_starts_line(trivia))
        put(writer, writer->line_end);
    writer->in_line_comment = false;
    put(writer, trivia);
}

static void put_value(Writer *writer, const NcSplice *value) {
    NcStr text = value->text.value;
    if (!value->edited) {
        put(writer, text);
        return;
    }
    const NcSpliceMembers *members = value->members;
    bool collapses = members->count == 0 && members->original_count > 0 && !nc_trivia_has_comment(members->opening) &&
                     !nc_trivia_has_comment(members->closing);
    put(writer, nc_str_slice(text, 0, 1));
    put_line_rest(writer, collapses ? NC_STR("") : members->opening);
    for (const NcSplice *member = members->first; member; member = member->next) {
        put_lead(writer, member->text.lead);
        put(writer, member->text.head);
        put_value(writer, member);
        put(writer, member->text.before_comma);
        if (member->next || members->trailing_comma)
            put(writer, NC_STR(","));
        put_line_rest(writer, member->text.tail);
    }
    put_lead(writer, collapses ? NC_STR("") : members->closing);
    put(writer, nc_str_from(text, text.size - 1));
}

static Writer begin(const NcEditor *editor, NcStrArray *pieces) {
    return (Writer){editor->document->text, editor->layout.line_end, pieces, pieces->count, false};
}

/* Frees the pieces. */
static void join(NcBuffer *out, NcStrArray *pieces) {
    size_t size = 0;
    for (size_t i = 0; i < pieces->count; i++)
        size += pieces->items[i].size;
    nc_buffer_reserve(out, size);
    for (size_t i = 0; i < pieces->count; i++)
        nc_buffer_put_str(out, pieces->items[i]);
    NC_ARRAY_FREE(pieces);
}

void nc_editor_pieces(const NcEditor *editor, NcStrArray *pieces) {
    Writer writer = begin(editor, pieces);
    put(&writer, editor->root.text.lead);
    put_value(&writer, &editor->root);
    put(&writer, editor->root.text.tail);
}

void nc_editor_write(const NcEditor *editor, NcBuffer *out) {
    NcStrArray pieces = {0};
    nc_editor_pieces(editor, &pieces);
    if (editor->document->encoding == NC_ENCODING_UTF8) {
        join(out, &pieces);
        return;
    }
    NcBuffer text = {0};
    join(&text, &pieces);
    nc_text_encode(out, nc_buffer_str(&text), editor->document->encoding);
    nc_buffer_free(&text);
}

NcStr nc_splice_text(const NcSplice *value, NcArena *arena) {
    if (!value || !value->edited)
        return value ? value->text.value : NC_STR("");
    NcStrArray pieces = {0};
    Writer writer = begin(value->editor, &pieces);
    put_value(&writer, value);
    NcBuffer text = {0};
    join(&text, &pieces);
    return nc_buffer_finish(&text, arena);
}
