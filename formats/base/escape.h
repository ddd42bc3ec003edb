/* Users' text written into another language, so that it stays text. Bytes that are not UTF-8 become U+FFFD. */
#pragma once

#include "base/buffer.h"

/* With the quotes. */
void nc_escape_json(NcBuffer *out, NcStr text);
void nc_escape_c(NcBuffer *out, NcStr text);
void nc_escape_shell(NcBuffer *out, NcStr text);

/* For element content and quoted attributes. */
void nc_escape_html(NcBuffer *out, NcStr text);

/* For inline Markdown, table cells included. The result is one line and mentions nobody. */
void nc_escape_markdown(NcBuffer *out, NcStr text);

/* For a terminal or a log: control characters are shown as \n or \x1b. Tabs stay. */
void nc_escape_terminal(NcBuffer *out, NcStr text);

void nc_escape_base64(NcBuffer *out, NcBytes bytes);
