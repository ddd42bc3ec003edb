#include "import/image/image.h"

#include "base/math.h"
#include "os/jobs.h"
#include "os/thread.h"

/* Rows are handed to threads in bands of about this many pixels, so that small images start no thread. */
#define BAND_PIXELS 65536u

NcImage nc_image_create(uint32_t width, uint32_t height, NcImageSpace space) {
    return (NcImage){nc_alloc((size_t)width * height, sizeof(NcPixel)), width, height, space, false};
}

void nc_image_free(NcImage *image) {
    free(image->pixels);
    *image = (NcImage){0};
}

static float byte_value(NcImageSpace space, float byte) {
    float fraction = byte / 255;
    if (space == NC_IMAGE_SRGB)
        return nc_srgb_to_linear(fraction);
    return space == NC_IMAGE_NORMAL ? fraction * 2 - 1 : fraction;
}

static inline size_t cell_of(const NcPixelCodec *codec, float value) {
    float fraction = codec->space == NC_IMAGE_NORMAL ? (value + 1) / 2 : value;
    return (size_t)(int)((fraction > 0 ? NC_MIN(fraction, 1) : 0) * (float)(sizeof codec->least_byte - 1));
}

static void make_codec(NcPixelCodec *codec, NcImageSpace space) {
    codec->space = space;
    for (size_t byte = 0; byte < 256; byte++) {
        codec->values[byte] = byte_value(space, (float)byte);
        codec->borders[byte] = byte ? byte_value(space, (float)byte - 0.5f) : -INFINITY;
    }
    codec->borders[256] = INFINITY;
    for (size_t byte = 0, first = 0; byte < 256; byte++) {
        size_t end = cell_of(codec, codec->borders[byte + 1]) + 1;
        memset(codec->least_byte + first, (int)byte, end - first);
        first = end;
    }
}

static NcPixelCodec codecs[NC_IMAGE_HDR + 1];

static void make_codecs(void) {
    for (size_t space = 0; space < NC_COUNT_OF(codecs); space++)
        make_codec(&codecs[space], (NcImageSpace)space);
}

/* Making sRGB's tables takes longer than scaling a small image. */
void nc_pixel_codec_init(NcPixelCodec *codec, NcImageSpace space) {
    static NcOnce once = NC_ONCE_INIT;
    nc_once(&once, make_codecs);
    *codec = codecs[space];
}

/* Exact for every space, and much cheaper than a power. */
static inline uint8_t nearest_byte(const NcPixelCodec *codec, float value) {
    unsigned byte = codec->least_byte[cell_of(codec, value)];
    return (uint8_t)NC_MIN(byte + (value >= codec->borders[byte + 1]), 255);
}

NcPixel nc_pixel_encode(const NcPixelCodec *codec, NcSample sample) {
    NcVec3 color = {sample[0], sample[1], sample[2]};
    if (codec->space == NC_IMAGE_HDR)
        return (NcPixel){.packed = nc_rgb9e5_pack(color)};
    if (codec->space == NC_IMAGE_NORMAL)
        color = nc_vec3_normalize(color, (NcVec3){0, 0, 1});
    uint8_t alpha = (uint8_t)(NC_CLAMP(sample[3], 0, 1) * 255 + 0.5f);
    return (NcPixel){{nearest_byte(codec, color.x), nearest_byte(codec, color.y), nearest_byte(codec, color.z), alpha}};
}

void nc_image_convert(NcImage *image, NcImageSpace space) {
    NcPixelCodec from, to;
    nc_pixel_codec_init(&from, image->space);
    nc_pixel_codec_init(&to, space);
    for (size_t i = 0; i < nc_image_area(image); i++)
        image->pixels[i] = nc_pixel_encode(&to, nc_pixel_decode(&from, image->pixels[i]));
    image->space = space;
}

/* The source pixels under one target pixel, along an axis. Those at the ends may be partly covered. */
typedef struct {
    uint32_t first, last;
    float first_weight, last_weight;
} Footprint;

static Footprint footprint_of(uint32_t index, uint32_t target_size, uint32_t source_size) {
    uint32_t start = index * source_size, end = start + source_size; /* in units of 1 / target_size */
    uint32_t first = start / target_size, last = (end - 1) / target_size;
    return (Footprint){first, last, (float)((first + 1) * target_size - start) / (float)target_size,
                       (float)(end - last * target_size) / (float)target_size};
}

static float weight_at(const Footprint *footprint, uint32_t index) {
    if (index == footprint->first)
        return footprint->first_weight;
    return index == footprint->last ? footprint->last_weight : 1;
}

typedef struct {
    const NcImage *source;
    NcImage *target;
    NcPixelCodec codec;
    Footprint *columns;
    uint32_t band_height;
} Resize;

static NcSample average(const Resize *resize, const Footprint *columns, const Footprint *rows) {
    /* The colour of a clear pixel is not seen, so it must not tint its neighbours. It counts only among its like. */
    const float least_opacity = 1e-5f;
    bool weigh_by_alpha = resize->codec.space == NC_IMAGE_SRGB && !resize->source->ignores_alpha;
    NcSample sum = {0}, weights = {0};
    for (uint32_t y = rows->first; y <= rows->last; y++) {
        const NcPixel *row = nc_image_row(resize->source, y);
        float row_weight = weight_at(rows, y);
        for (uint32_t x = columns->first; x <= columns->last; x++) {
            NcSample sample = nc_pixel_decode(&resize->codec, row[x]);
            float area = row_weight * weight_at(columns, x);
            float seen = weigh_by_alpha ? area * (sample[3] + least_opacity) : area;
            NcSample weight = {seen, seen, seen, area};
            sum += sample * weight;
            weights += weight;
        }
    }
    return sum / weights;
}

static void resize_band(void *context, size_t band, unsigned worker) {
    (void)worker;
    const Resize *resize = context;
    const NcImage *target = resize->target;
    NcSample *samples = nc_alloc(target->width, sizeof *samples);
    uint32_t top = (uint32_t)band * resize->band_height;
    for (uint32_t y = top; y < NC_MIN(top + resize->band_height, target->height); y++) {
        Footprint rows = footprint_of(y, target->height, resize->source->height);
        NcPixel *row = nc_image_row(target, y);
        /* In one loop, each pixel's table look-ups would wait for its division. */
        for (uint32_t x = 0; x < target->width; x++)
            samples[x] = average(resize, &resize->columns[x], &rows);
        for (uint32_t x = 0; x < target->width; x++)
            row[x] = nc_pixel_encode(&resize->codec, samples[x]);
    }
    free(samples);
}

NcImage nc_image_resize(const NcImage *image, uint32_t width, uint32_t height) {
    NcImage target = nc_image_create(width, height, image->space);
    target.ignores_alpha = image->ignores_alpha;
    Resize resize = {.source = image,
                     .target = &target,
                     .columns = nc_alloc(width, sizeof(Footprint)),
                     .band_height = BAND_PIXELS / width + 1};
    nc_pixel_codec_init(&resize.codec, image->space);
    for (uint32_t x = 0; x < width; x++)
        resize.columns[x] = footprint_of(x, width, image->width);
    nc_jobs_run((height + resize.band_height - 1) / resize.band_height, resize_band, &resize);
    free(resize.columns);
    return target;
}

static void resize_in_place(NcImage *image, uint32_t width, uint32_t height) {
    NcImage resized = nc_image_resize(image, NC_MAX(width, 1), NC_MAX(height, 1));
    nc_image_free(image);
    *image = resized;
}

void nc_image_halve(NcImage *image) {
    resize_in_place(image, image->width / 2, image->height / 2);
}

void nc_image_limit(NcImage *image, uint32_t max_side) {
    uint32_t side = NC_MAX(image->width, image->height);
    if (side > max_side)
        resize_in_place(image, (image->width * max_side + side / 2) / side,
                        (image->height * max_side + side / 2) / side);
}
