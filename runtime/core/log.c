#include <nckit/log.h>

#include "base/buffer.h"
#include "core/report.h"

void nc_log(const NcLog *log, NcLogLevel level, const char *format, ...) {
    if (!nc_report_is_wanted(log, level))
        return;
    NcBuffer text = {0};
    nc_buffer_put_text(&text, level == NC_LOG_ERROR     ? "error: "
                              : level == NC_LOG_WARNING ? "warning: "
                              : level == NC_LOG_DEBUG   ? "debug: "
                                                        : "");
    va_list arguments;
    va_start(arguments, format);
    nc_buffer_vformat(&text, format, arguments);
    va_end(arguments);
    nc_report_text(log, level, nc_buffer_str(&text).data);
    nc_buffer_free(&text);
}

const char *nc_result_name(NcResult result) {
    switch (result) {
    case NC_OK: return "ok";
    case NC_ERROR_STALE: return "stale";
    case NC_ERROR_NOT_FOUND: return "not-found";
    case NC_ERROR_EXISTS: return "exists";
    case NC_ERROR_LAYOUT: return "layout";
    case NC_ERROR_TYPE: return "type";
    case NC_ERROR_RANGE: return "range";
    case NC_ERROR_STATIC: return "static";
    case NC_ERROR_CYCLE: return "cycle";
    case NC_ERROR_INVALID: return "invalid";
    case NC_ERROR_DAMAGED: return "damaged";
    case NC_ERROR_IO: return "io";
    case NC_ERROR_LIMIT: return "limit";
    case NC_ERROR_DEVICE: return "device";
    }
    return "unknown";
}
