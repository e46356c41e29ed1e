#include "draw/draw.h"
#include "operation.h"

#define MAX_MARKS 1000

typedef struct {
  const Format *format;
  CuvPen pen;
  int n_marks;
  CuvMark marks[MAX_MARKS];
} Drawing;

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  const Drawing *drawing = params;
  const CuvImage components = split_components (drawing->format, dst, dst->plane[0].width);

  return CUV_RUN (cuv_draw, runner, &drawing->pen, drawing->marks, drawing->n_marks, &components);
}

static CuvMark
pick_mark (Check *check, const CuvPen *pen, int width, int height)
{
  return (CuvMark){ (int16_t) (pen->left + check_pick (check, -width, check->width)),
    (int16_t) (pen->top + check_pick (check, -height, check->height)), (int16_t) width,
    (int16_t) height, g_rand_int (check->rand) & CUV_MARK_SOLID };
}

static void
check_draw (Check *check)
{
  const Format *format = check_format (check);
  Drawing drawing = { .format = format,
    .pen = { .left = 2 * check_pick (check, 0, 9),
        .top = 2 * check_pick (check, 0, 9),
        .halved = { format->halved[0], format->halved[1] } },
    .n_marks = check_pick (check, 0, check->index % 4 ? 20 : MAX_MARKS) };

  /* An odd side has as many chroma samples from an odd start as from an even one. */
  drawing.pen.left += check->width % 2 * check_pick (check, 0, 1);
  drawing.pen.top += check->height % 2 * check_pick (check, 0, 1);
  for (int c = 0; c < 3; c++)
    drawing.pen.color[c] = check_pick (check, 0, (1 << format->depth) - 1);
  for (int i = 0; i < drawing.n_marks; i++) {
    const int width = check_pick (check, 0, i ? 12 : 200);

    drawing.marks[i] = pick_mark (check, &drawing.pen, width, check_pick (check, 0, i ? 12 : 99));
  }
  check_operation (check, &(OperationCase){ run, &drawing, .in = format, .out = format },
      "%d marks", drawing.n_marks);
}

static void
bench_draw (Check *check)
{
  Drawing drawing = { .format = &nv12, .pen.halved = { true, true }, .n_marks = MAX_MARKS };

  for (int i = 0; i < MAX_MARKS; i++)
    drawing.marks[i] = pick_mark (check, &drawing.pen, 15, 15);
  bench_row (check,
      &(BenchRow){ "Drawing 1000 marks on NV12", run, &drawing, &nv12, &nv12, FILL_FLAT, NULL, 0 });
}

CHECK_OPERATION (draw)
