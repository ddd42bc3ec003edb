/* Any bytes as a document. What is accepted must parse, locate, format to a fixed point with the same meaning, and
   open as a game's data. */
#include "fuzz.h"

#include "pack/data.h"
#include "project/data_file.h"
#include "json/format.h"
#include "json/json.h"

static void check_spans(const NcDocument *document, const NcJson *json) {
    NC_ASSERT(nc_document_type(document, nc_json_span(json)) == nc_json_type(json));
    NcMemberIterator members = nc_document_members(document, nc_json_span(json));
    NcMember member;
    for (const NcJson *item = nc_json_first(json); item; item = item->next) {
        NC_ASSERT(nc_document_next(&members, &member) && nc_str_equal(member.name, nc_json_key(item)));
        NC_ASSERT(member.value.start == nc_json_span(item).start && member.value.end == nc_json_span(item).end);
        check_spans(document, item);
    }
    NC_ASSERT(!nc_document_next(&members, &member));
}

static void check_format(const NcDocument *document, const NcJson *root, NcArena *arena, NcDiag *diag) {
    NcBuffer once = {0}, twice = {0};
    NcDocument formatted;
    nc_format_document(&once, document);
    NC_ASSERT(nc_document_open(&formatted, NC_STR("formatted"), nc_buffer_bytes(&once), diag));
    NC_ASSERT(nc_json_equal(root, nc_json_parse(&formatted, formatted.root, arena)));
    nc_format_document(&twice, &formatted);
    NC_ASSERT(nc_str_equal(formatted.text, nc_buffer_str(&twice)));
    nc_document_close(&formatted);
    nc_buffer_free(&once);
    nc_buffer_free(&twice);
}

static void check_as_data(const NcDocument *document, NcDiag *diag) {
    NcBuffer tokens = {0}, blob = {0};
    NcDataView view;
    if (nc_data_file_encode(document, &tokens, diag)) {
        nc_data_write(&blob, (NcDataView){nc_str_bytes(document->text), nc_buffer_bytes(&tokens)});
        NC_ASSERT(nc_data_open(&view, nc_buffer_bytes(&blob), document->name, diag));
    }
    nc_buffer_free(&tokens);
    nc_buffer_free(&blob);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    NcArena arena = {0};
    NcDiag diag = {0};
    NcDocument document;
    bool ok = nc_document_open(&document, NC_STR("input"), (NcBytes){data, size}, &diag);
    NC_ASSERT(ok == (diag.error_count == 0));
    if (document.well_formed) {
        const NcJson *root = nc_json_parse(&document, document.root, &arena);
        check_spans(&document, root);
        if (ok) {
            check_format(&document, root, &arena, &diag);
            check_as_data(&document, &diag);
        }
    }
    nc_document_close(&document);
    nc_diag_free(&diag);
    nc_arena_free(&arena);
    return 0;
}
