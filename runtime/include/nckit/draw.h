/* Immediate 2D drawing, over the 3D picture. What is drawn lasts for one frame.

   Coordinates start as window pixels, from the top left, with +Y down. A higher z is in front, and among equals so is
   what was drawn later. The UI components are drawn last, at z = 0. A call with a number that is not finite draws
   nothing. Edges and text stay sharp under any transform. */
#ifndef NCKIT_DRAW_H
#define NCKIT_DRAW_H

#include <nckit/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct NcDraw NcDraw;

typedef struct {
    float x, y, width, height;
} NcRect;

typedef enum {
    NC_ANCHOR_TOP_LEFT,
    NC_ANCHOR_TOP_RIGHT,
    NC_ANCHOR_BOTTOM_LEFT,
    NC_ANCHOR_BOTTOM_RIGHT,
    NC_ANCHOR_CENTER
} NcAnchor;

/* START is left or top. */
typedef enum { NC_ALIGN_START, NC_ALIGN_CENTER, NC_ALIGN_END } NcAlign;

/* ---- Settings ---- */

/* With each one's value at the start of a frame. Lengths are in the current coordinates. */
typedef struct {
    NcColor fill_color;              /* white: the inside of rectangles and ellipses */
    NcColor line_color;              /* white: lines and outlines */
    NcColor text_color;              /* white */
    NcColor background_color;        /* clear: behind text, and what nc_draw_clear paints */
    NcColor tint;                    /* white: multiplies textures */
    float line_width;                /* 1 */
    float outline_width;             /* 0: rectangles and ellipses get an outline this wide, inside their edge */
    float corner_radius;             /* 0: of rectangles and textures */
    NcAnchor anchor;                 /* top left: the point of a rectangle or texture that its position names */
    NcAsset font;                    /* none, for the built-in font */
    float text_size;                 /* 24: the font's em */
    float line_spacing;              /* 1: multiplies the font's own distance between lines */
    NcAlign text_align, text_valign; /* start */
} NcDrawStyle;

/* The current style, to read and write. The pointer lasts as long as `draw`. */
NcDrawStyle *nc_draw_style(NcDraw *draw);

#define NC_DRAW_MAX_DEPTH 256

/* Save and restore the style, the transform and the viewport. They return false, and do nothing, past
   NC_DRAW_MAX_DEPTH and where nothing was pushed. */
bool nc_draw_push(NcDraw *draw);
bool nc_draw_pop(NcDraw *draw);

/* Each changes the coordinates of what is drawn next. A positive angle turns clockwise. */
void nc_draw_translate(NcDraw *draw, NcVec2 offset);
void nc_draw_rotate(NcDraw *draw, float degrees);
void nc_draw_scale(NcDraw *draw, NcVec2 factor);

/* Moves the origin to the rectangle's corner, and cuts off all outside it and outside the viewport before. Under a
   rotation the cut follows the upright box around it. */
void nc_draw_viewport(NcDraw *draw, NcRect rect);

/* Of the viewport, which starts as the window. */
NcVec2 nc_draw_size(const NcDraw *draw);

/* ---- Drawing ---- */

/* Covers the viewport with the background colour. */
void nc_draw_clear(NcDraw *draw, float z);

void nc_draw_rect(NcDraw *draw, NcVec2 position, NcVec2 size, float z);
void nc_draw_ellipse(NcDraw *draw, NcVec2 center, NcVec2 radii, float z);
void nc_draw_line(NcDraw *draw, NcVec2 from, NcVec2 to, float z);

/* `part`, in pixels of the source image, picks a sprite from a sheet; NULL is all of it. A size of (0, 0) is the
   part's own, and a negative side mirrors it. A texture that cannot be had is logged once, and drawn in magenta.
   Filtering reaches past a part's edge, so leave a margin between sprites, or import them with the `nearest` filter. */
void nc_draw_texture(NcDraw *draw, NcAsset texture, const NcRect *part, NcVec2 position, NcVec2 size, float z);

/* In pixels of the source image; (0, 0) where it cannot be had. */
NcVec2 nc_draw_texture_size(NcDraw *draw, NcAsset texture);

/* `text` is UTF-8; a character that the font lacks is drawn as a box. The alignment says which point of the text's box
   lies at `position`. Lines end at '\n' and, where `wrap_width` is above 0, between words so as to fit that width. */
void nc_draw_text(NcDraw *draw, const char *text, NcVec2 position, float wrap_width, float z);

/* The size of the box that nc_draw_text would fill. */
NcVec2 nc_draw_measure_text(NcDraw *draw, const char *text, float wrap_width);

#ifdef __cplusplus
}
#endif

#endif
