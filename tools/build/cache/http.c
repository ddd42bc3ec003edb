#include "build/cache/http.h"

#include "build/record.h"
#include "os/process.h"
#include "os/web.h"

enum {
    LANE_COUNT = 16,
    MOST_ATTEMPTS = 3,
    RETRY_DELAY_MS = 100,
    FAILURES_TO_GIVE_UP = 4,                  /* in a row, each after its retries */
    LATE_ANSWERS_TO_GIVE_UP = 2 * LANE_COUNT, /* in a row, each after a fifth of the time-out */
    TIMEOUTS_TO_WAIT = 6,                     /* in all, where the server asks for that with Retry-After */
    REFUSALS_TO_WARN = 8,
    LARGEST_ERROR_PAGE = 64 << 10,
    KEPT_OF_ERROR_PAGE = 256,
};

/* bazel-remote refuses what is not the protocol buffer ActionResult, so a record travels as that message's field 5,
   `stdout_raw`: this tag, the size as a varint, and the bytes. The server adds fields of its own after it. */
enum { ACTION_RESULT_TAG = 5 << 3 | 2, VARINT_GOES_ON = 0x80 };

#define S3_PREFIX "s3+"
#define S3_SECRET_VARIABLE "AWS_SECRET_ACCESS_KEY"
#define S3_SESSION_VARIABLE "AWS_SESSION_TOKEN"
#define S3_KEY_VARIABLE "AWS_ACCESS_KEY_ID"

const char *const nc_http_secret_variables[] = {NC_HTTP_TOKEN_VARIABLE, S3_KEY_VARIABLE, S3_SECRET_VARIABLE,
                                                S3_SESSION_VARIABLE, NULL};

/* No cooker makes a record near this size. */
#define LARGEST_RECORD (16ull << 30)

/* One request at a time. */
typedef struct {
    NcHttp *http;
    NcTransfer *transfer; /* NULL while free */
    NcWebCall *call;      /* NULL between attempts */
    unsigned attempts;
    int64_t retry_at_ns;

    NcOutputFile file;
    bool file_is_open, nonsense;
    NcRecordHeader header;                     /* of a download, as far as it has come */
    enum { IN_RECORD, AT_TAG, IN_SIZE } place; /* in a download that is wrapped */
    char error_page[KEPT_OF_ERROR_PAGE + 1];
    NcBytes upload;
    NcBuffer wrapped_upload;
    uint64_t moved;
} Lane;

typedef struct {
    bool abandoned, warned;
    unsigned failures;
} Direction;

struct NcHttp {
    NcWebServer server;
    NcWeb *web;
    NcStrArray headers;
    NcStr query, shown;
    bool is_s3, is_bazel;
    NcDiag *diag;
    bool putting;
    unsigned late_answers;
    int64_t paused_until_ns, paused_ns;
    size_t refused_gets; /* that were taken for misses */
    bool has_access;     /* some answer has shown that the server accepts us */
    Direction get, put;
    Lane lanes[LANE_COUNT];
    NcArena arena;
};

static Direction *direction(NcHttp *http) {
    return http->putting ? &http->put : &http->get;
}

static void warn(NcHttp *http, const char *reason) {
    if (!direction(http)->warned)
        nc_diag_warning(http->diag, NC_CODE_CACHE, nc_location_file(http->shown), "cannot %s the shared cache: %s",
                        http->putting ? "write to" : "read from", reason);
    direction(http)->warned = true;
}

static void give_up(NcHttp *http, const char *reason) {
    warn(http, reason);
    http->get.abandoned = http->put.abandoned = true;
}

/* ---- Opening ---- */

static bool has_prefix(NcStr url, NcStr prefix) {
    return nc_str_equal_folded(nc_str_slice(url, 0, prefix.size), prefix);
}

static NcStr plain_url(NcStr url) {
    return has_prefix(url, NC_STR(S3_PREFIX)) ? nc_str_from(url, strlen(S3_PREFIX)) : url;
}

bool nc_http_is_url(NcStr location) {
    return has_prefix(plain_url(location), NC_STR("http://")) || has_prefix(plain_url(location), NC_STR("https://"));
}

static void split_url(NcHttp *http, NcStr location) {
    NcStr url = plain_url(location);
    NcStr base = nc_str_slice(url, 0, nc_str_find_char(url, '?'));
    http->query = nc_str_copy(&http->arena, nc_str_from(url, base.size));
    while (nc_str_ends_with(base, NC_STR("/")))
        base.size--;
    http->server.url = nc_str_copy(&http->arena, base);
    http->is_s3 = url.size < location.size;
    http->is_bazel = !http->is_s3 && nc_str_ends_with(base, NC_STR("/ac"));

    size_t host = nc_str_find(url, NC_STR("://")) + 3;
    size_t at = nc_str_find_last_char(base, '@');
    NcStr scheme = nc_str_slice(url, 0, host);
    NcStr rest = nc_str_from(base, at == NC_NOT_FOUND ? host : at + 1);
    http->shown = nc_str_format(&http->arena, "%.*s%.*s", NC_STR_ARG(scheme), NC_STR_ARG(rest));
}

static NcStr variable(NcHttp *http, const char *name) {
    return nc_str_copy(&http->arena, nc_str_trim(nc_str(getenv(name))));
}

static void add_header(NcHttp *http, const char *start, NcStr rest) {
    NC_ARRAY_PUSH(&http->headers, nc_str_format(&http->arena, "%s%s", start, rest.data));
}

/* With no keys, requests go unsigned, which a public bucket allows. */
static const char *read_s3_keys(NcHttp *http) {
    NcStr session = variable(http, S3_SESSION_VARIABLE), region = variable(http, "AWS_REGION");
    http->server.user = variable(http, S3_KEY_VARIABLE);
    http->server.password = variable(http, S3_SECRET_VARIABLE);
    if (http->shown.size < http->server.url.size)
        return "S3's keys belong in " S3_KEY_VARIABLE " and " S3_SECRET_VARIABLE ", not in the URL";
    if (!http->server.user.size != !http->server.password.size)
        return "only one of " S3_KEY_VARIABLE " and " S3_SECRET_VARIABLE " is set";
    if (!http->server.user.size)
        return NULL;
    if (!region.size)
        region = variable(http, "AWS_DEFAULT_REGION");
    http->server.s3_region = region.size ? region : NC_STR("us-east-1");
    /* S3 insists on this header. A record has a checksum of its own. */
    add_header(http, "x-amz-content-sha256: ", NC_STR("UNSIGNED-PAYLOAD"));
    if (session.size)
        add_header(http, "x-amz-security-token: ", session);
    return NULL;
}

/* Returns why the server cannot be used, or NULL. */
static const char *read_credentials(NcHttp *http) {
    for (const char *const *name = nc_http_secret_variables; *name; name++) {
        bool is_used = http->is_s3 != (strcmp(*name, NC_HTTP_TOKEN_VARIABLE) == 0);
        for (const char *c = variable(http, *name).data; is_used && *c; c++) {
            if ((unsigned char)*c < ' ')
                return nc_str_format(&http->arena, "%s holds a control character", *name).data;
        }
    }
    add_header(http, "Content-Type: ", NC_STR("application/octet-stream"));
    if (http->is_s3)
        return read_s3_keys(http);
    http->server.user = variable(http, "NC_CACHE_USER");
    http->server.password = variable(http, NC_HTTP_TOKEN_VARIABLE);
    if (http->server.password.size && !http->server.user.size)
        add_header(http, "Authorization: Bearer ", http->server.password);
    return NULL;
}

NcHttp *nc_http_open(NcStr url, int64_t timeout_ms, NcDiag *diag) {
    NcHttp *http = nc_alloc_zero(1, sizeof *http);
    http->server.timeout_ms = timeout_ms;
    http->diag = diag;
    split_url(http, url);
    const char *obstacle = read_credentials(http);
    http->server.headers = http->headers.items;
    http->server.header_count = http->headers.count;
    http->web = obstacle ? NULL : nc_os_web_open(&http->server, &obstacle);
    if (!http->web)
        give_up(http, obstacle);
    return http;
}

void nc_http_close(NcHttp *http) {
    if (!http)
        return;
    nc_os_web_close(http->web);
    NC_ARRAY_FREE(&http->headers);
    nc_arena_free(&http->arena);
    free(http);
}

NcStr nc_http_shown_url(const NcHttp *http) {
    return http->shown;
}

/* ---- One request ---- */

/* Takes the start of an ActionResult off the front of `bytes`. */
static void unwrap(Lane *lane, NcBytes *bytes) {
    for (; bytes->size > 0 && lane->place != IN_RECORD; *bytes = (NcBytes){bytes->data + 1, bytes->size - 1}) {
        uint8_t byte = bytes->data[0];
        lane->nonsense |= lane->place == AT_TAG && byte != ACTION_RESULT_TAG;
        lane->place = lane->place == AT_TAG || (byte & VARINT_GOES_ON) ? IN_SIZE : IN_RECORD;
    }
}

static NcBytes wrap(NcBuffer *out, NcBytes record) {
    out->size = 0;
    nc_buffer_put(out, ACTION_RESULT_TAG);
    size_t size = record.size;
    for (; size >= VARINT_GOES_ON; size >>= 7)
        nc_buffer_put(out, (char)(size | VARINT_GOES_ON));
    nc_buffer_put(out, (char)size);
    nc_buffer_append(out, record.data, record.size);
    return nc_buffer_bytes(out);
}

/* A body that is no record, or runs past its own stated size, is cut off at once. */
static bool keep_download(Lane *lane, NcBytes bytes) {
    unwrap(lane, &bytes);
    uint64_t before = lane->moved;
    if (before < sizeof lane->header)
        memcpy((char *)&lane->header + before, bytes.data, NC_MIN(bytes.size, sizeof lane->header - before));
    lane->moved += bytes.size;
    if (lane->moved >= sizeof lane->header) {
        uint64_t size = lane->header.size, room_after = lane->http->is_bazel ? LARGEST_ERROR_PAGE : 0;
        lane->nonsense |= memcmp(lane->header.magic, NC_RECORD_MAGIC, sizeof lane->header.magic) != 0 ||
                          size > LARGEST_RECORD || lane->moved > size + room_after;
        bytes.size = NC_MIN(bytes.size, size - NC_MIN(before, size));
    }
    if (!lane->nonsense && !lane->file_is_open)
        lane->file_is_open = nc_os_output_open(&lane->file, lane->transfer->path, NULL);
    if (lane->nonsense || !lane->file_is_open)
        return false;
    nc_os_output_write(&lane->file, bytes);
    return true;
}

static bool on_body(void *context, int status, NcBytes bytes) {
    Lane *lane = context;
    if (!lane->http->putting && status == 200)
        return keep_download(lane, bytes);
    if (lane->moved < KEPT_OF_ERROR_PAGE)
        memcpy(lane->error_page + lane->moved, bytes.data, NC_MIN(bytes.size, KEPT_OF_ERROR_PAGE - lane->moved));
    lane->moved += bytes.size;
    return lane->moved <= LARGEST_ERROR_PAGE;
}

static void launch(NcHttp *http, Lane *lane) {
    lane->attempts++;
    lane->moved = 0;
    lane->nonsense = false;
    lane->place = http->is_bazel ? AT_TAG : IN_RECORD;
    memset(lane->error_page, 0, sizeof lane->error_page);

    char slot[NC_HASH_HEX_SIZE];
    nc_hash128_hex(lane->transfer->slot, slot);
    NcBuffer path = {0};
    /* bazel-remote wants the 64 digits of a SHA-256, though under ac/ they need not be the hash of anything. */
    nc_buffer_format(&path, "/%s%s%s", slot, http->is_bazel ? slot : "", http->query.data);
    NcBytes body = http->putting && http->is_bazel ? wrap(&lane->wrapped_upload, lane->upload) : lane->upload;
    lane->call = nc_os_web_start(http->web, (NcWebRequest){nc_buffer_str(&path), http->putting, body, on_body, lane});
    nc_buffer_free(&path);
}

static void end_attempt(NcHttp *http, Lane *lane) {
    if (lane->call)
        nc_os_web_end(http->web, lane->call);
    if (lane->file_is_open)
        nc_os_output_discard(&lane->file);
    lane->call = NULL;
    lane->file_is_open = false;
}

static void release(NcHttp *http, Lane *lane, NcTransferResult result) {
    end_attempt(http, lane);
    nc_os_unmap_file(lane->upload);
    nc_buffer_free(&lane->wrapped_upload);
    lane->transfer->result = result;
    *lane = (Lane){.http = http};
}

static bool commit_download(Lane *lane) {
    if (!lane->file_is_open)
        return false;
    lane->file_is_open = false;
    lane->file.skip_sync = true;
    return nc_os_output_commit(&lane->file, NULL);
}

/* The word by which S3 names an error, such as "AccessDenied"; or the empty text. The rest of the page may quote the
   request, secrets included. */
static NcStr s3_error(const Lane *lane) {
    const char *start = strstr(lane->error_page, "<Code>");
    const char *word = start ? start + strlen("<Code>") : "";
    size_t size = 0;
    while (nc_ascii_lower(word[size]) >= 'a' && nc_ascii_lower(word[size]) <= 'z')
        size++;
    return (NcStr){word, word[size] == '<' ? size : 0};
}

static const char *credentials_advice(const NcHttp *http) {
    return http->is_s3 ? "; are " S3_KEY_VARIABLE ", " S3_SECRET_VARIABLE " and AWS_REGION right?"
                       : "; is " NC_HTTP_TOKEN_VARIABLE " right?";
}

static const char *describe_failure(NcHttp *http, const Lane *lane, NcWebReply reply) {
    int status = reply.status;
    if (reply.timed_out)
        return "the server is too slow";
    if (status == 200 && !http->putting && (lane->nonsense || lane->moved < sizeof lane->header))
        return "the server sent something that is no cache entry";
    if (status < 300)
        return reply.failure ? reply.failure : "the download cannot be saved";
    const char *advice = status < 400                     ? "; redirects are not followed"
                         : status == 401 || status == 403 ? credentials_advice(http)
                         : status == 413 || status == 507 ? "; it has no room for the entry"
                                                          : "";
    NcStr error = s3_error(lane);
    return nc_str_format(&http->arena, "the server answered %d%s%.*s%s", status, error.size ? " " : "",
                         NC_STR_ARG(error), advice)
        .data;
}

/* A server that is just inside the time-out on every request would make a large build slower than cooking. */
static void check_pace(NcHttp *http, int64_t waited_ms) {
    http->late_answers = waited_ms > http->server.timeout_ms / 5 ? http->late_answers + 1 : 0;
    if (http->late_answers >= LATE_ANSWERS_TO_GIVE_UP)
        give_up(http, "the server is too slow");
}

/* Where the server has said when to come back, holds every lane until then, and returns true. */
static bool obey_retry_after(NcHttp *http, int64_t seconds) {
    if (seconds <= 0)
        return false;
    int64_t now_ns = nc_os_clock_ns(), patience_ns = TIMEOUTS_TO_WAIT * http->server.timeout_ms * NC_NS_PER_MS;
    int64_t until_ns = NC_MAX(now_ns + NC_MIN(seconds, INT32_MAX) * 1000 * NC_NS_PER_MS, http->paused_until_ns);
    if (until_ns - NC_MAX(now_ns, http->paused_until_ns) > patience_ns - http->paused_ns) {
        give_up(http, "the server is busy, and asks for a longer wait than --cache-timeout allows");
        return true;
    }
    http->paused_ns += until_ns - NC_MAX(now_ns, http->paused_until_ns);
    http->paused_until_ns = until_ns;
    return true;
}

/* To whoever may not list a bucket, S3 answers a miss with 403. It names a bad key or signature otherwise. */
static bool is_miss(const Lane *lane, int status) {
    NcStr error = s3_error(lane);
    if (status == 403)
        return !error.size || nc_str_is(error, "AccessDenied");
    return (status == 404 && !nc_str_is(error, "NoSuchBucket")) || status == 410;
}

static void conclude(NcHttp *http, Lane *lane, NcWebReply reply) {
    if (!http->putting)
        check_pace(http, reply.waited_ms);
    int status = reply.status;
    bool absent = !http->putting && is_miss(lane, status);
    if (absent || (!reply.failure && status >= 200 && status < 300 && (http->putting || commit_download(lane)))) {
        direction(http)->failures = 0;
        http->refused_gets += status == 403;
        http->has_access |= status != 403;
        release(http, lane, absent ? NC_TRANSFER_ABSENT : NC_TRANSFER_DONE);
        return;
    }
    if ((status == 429 || status == 503) && obey_retry_after(http, reply.retry_after_seconds)) {
        end_attempt(http, lane);
        lane->attempts--;
        return;
    }

    /* A time-out has cost enough already. */
    bool may_pass =
        status == 429 || (status >= 500 && status <= 504) || (reply.failure && status < 300 && !lane->nonsense);
    if (may_pass && !reply.timed_out && lane->attempts < MOST_ATTEMPTS) {
        end_attempt(http, lane);
        lane->retry_at_ns = nc_os_clock_ns() + (int64_t)lane->attempts * RETRY_DELAY_MS * NC_NS_PER_MS;
        return;
    }

    /* The slot holds rubbish, which a PUT may mend. */
    bool rubbish = status == 200 && !http->putting && !reply.timed_out && (lane->nonsense || !reply.failure);
    warn(http, describe_failure(http, lane, reply));
    if (reply.timed_out || status == 0)
        http->get.abandoned = http->put.abandoned = true;
    else if (!rubbish && status != 413 && ++direction(http)->failures >= FAILURES_TO_GIVE_UP)
        direction(http)->abandoned = true;
    release(http, lane, rubbish ? NC_TRANSFER_ABSENT : NC_TRANSFER_FAILED);
}

/* ---- Many ---- */

static void collect(NcHttp *http) {
    for (Lane *lane = http->lanes; lane < http->lanes + LANE_COUNT; lane++) {
        const NcWebReply *reply = lane->call ? nc_os_web_reply(lane->call) : NULL;
        if (reply)
            conclude(http, lane, *reply);
    }
}

/* Gives work to the free lanes, and returns how many have some. */
static size_t fill_lanes(NcHttp *http, NcTransfer *transfers, size_t count, size_t *next) {
    size_t busy = 0;
    for (Lane *lane = http->lanes; lane < http->lanes + LANE_COUNT; lane++) {
        lane->http = http;
        while (!lane->transfer && *next < count) {
            NcTransfer *transfer = &transfers[(*next)++];
            if (!http->putting || nc_os_map_file(transfer->path, &lane->upload, NULL))
                lane->transfer = transfer;
        }
        if (lane->transfer && !lane->call && nc_os_clock_ns() >= NC_MAX(lane->retry_at_ns, http->paused_until_ns))
            launch(http, lane);
        busy += lane->transfer != NULL;
    }
    return busy;
}

static void run(NcHttp *http, NcTransfer *transfers, size_t count, bool putting) {
    http->putting = putting;
    for (size_t i = 0; i < count; i++)
        transfers[i].result = NC_TRANSFER_FAILED;
    size_t next = 0;
    while (!direction(http)->abandoned && !nc_os_interrupted() && fill_lanes(http, transfers, count, &next) > 0) {
        nc_os_web_advance(http->web, RETRY_DELAY_MS / 4);
        collect(http);
    }
    for (Lane *lane = http->lanes; lane < http->lanes + LANE_COUNT; lane++) {
        if (lane->transfer)
            release(http, lane, NC_TRANSFER_FAILED);
    }
}

void nc_http_get(NcHttp *http, NcTransfer *transfers, size_t count) {
    run(http, transfers, count, false);
}

void nc_http_put(NcHttp *http, NcTransfer *transfers, size_t count) {
    run(http, transfers, count, true);
    /* A few refusals are only what a small change gets from a bucket that hides its misses. */
    if (http->refused_gets >= REFUSALS_TO_WARN && !http->has_access) {
        http->putting = false;
        warn(http, nc_str_format(&http->arena, "the server answered 403 every time, so it is empty or refuses us%s",
                                 credentials_advice(http))
                       .data);
    }
}
