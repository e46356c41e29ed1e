#include "paint/paint.h"
#include "operation.h"

#define SPRITE_SIDE 320
#define SPRITE_BYTES (4 * SPRITE_SIDE * SPRITE_SIDE)
#define MAX_LAYERS 400
#define LAYERS_PER_REGION 4

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_paint, runner, STATE (runner, CuvPaintState), params, src, dst);
}

/* The unchanged sprites come from a call before. */
static bool
run_twice (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvPaint *paint = params;

  return run (runner, &(CuvPaint){ paint->canvas, .sprites = paint->sprites, paint->unchanged },
             src, dst) &&
      run (runner, paint, src, dst);
}

static CuvPaint
new_paint (Check *check, const Format *format, const CuvLayer *layers, guint32 *sprites)
{
  const CuvColor color = { format->model, 0.2126, 0.0722, format->model == CUV_MODEL_YUV,
    format->depth, .halved = { format->halved[0], format->halved[1] } };
  CuvPaint paint = { .canvas = { .halved = { format->halved[0], format->halved[1] },
                         .bgr = format->component[0].offset > 0 },
    .layers = layers,
    .sprites = (const uint8_t *) sprites,
    .size = SPRITE_BYTES };

  cuv_convert_plan (
      &paint.canvas.from_rgb, &(CuvColor){ .model = CUV_MODEL_RGB, .depth = 8 }, &color, false);
  for (int i = 0; i < SPRITE_BYTES / 4; i++)
    sprites[i] = g_rand_int (check->rand);
  return paint;
}

static CuvLayer
pick_layer (Check *check, const Format *format, int longest)
{
  const CuvLayerKind kind = check_pick (check, CUV_LAYER_OUTLINE, CUV_LAYER_PICTURE);
  const int limit = kind == CUV_LAYER_OUTLINE ? CUV_MAX_SIDE : MIN (longest, SPRITE_SIDE - 8);
  const int width = check_pick (check, 1, MIN (check->width, limit)),
            height = check_pick (check, 1, MIN (check->height, limit));
  /* Many touch an edge. */
  const int x = check_pick (check, -9, check->width), y = check_pick (check, -9, check->height);
  CuvLayer layer = cuv_layer (kind,
      (CuvRect){ CLAMP (x, 0, check->width - width), CLAMP (y, 0, check->height - height), width,
          height });

  for (int c = 0; c < 3; c++)
    layer.color[c] = check_pick (check, 0, (1 << format->depth) - 1);
  layer.line =
      width <= longest && check_pick (check, 0, 1) ? CUV_MAX_SIDE : check_pick (check, 1, 5);
  layer.pitch = MIN (width, limit) + check_pick (check, 0, 8);
  layer.offset = check_pick (check, 0, SPRITE_SIDE) * (kind == CUV_LAYER_PICTURE ? 4 : 1);
  return layer;
}

static void
check_paint (Check *check)
{
  const Format *format = check_format (check);
  const bool many = check->index % 4 == 0;
  g_autofree guint32 *sprites = g_malloc (SPRITE_BYTES);
  CuvLayer layers[MAX_LAYERS];
  CuvPaint paint = new_paint (check, format, layers, sprites);

  check_limit_area (check, check->light ? 10000 : 300000);
  paint.n_layers = check_pick (check, 0, many ? MAX_LAYERS : 12);
  paint.unchanged = check_pick (check, 0, 2) ? check_pick (check, 0, SPRITE_BYTES) : SPRITE_BYTES;
  for (int i = 0; i < paint.n_layers; i++)
    layers[i] = pick_layer (check, format, many ? 24 : SPRITE_SIDE);
  check_operation (check, &(OperationCase){ run_twice, &paint, .in = format, .out = format },
      "%d layers, %zu bytes unchanged", paint.n_layers, paint.unchanged);
}

/* People, with the labels that cudadraw gives them: a ground, a type and a confidence. */
static void
bench_regions (Check *check, const Format *format, int count)
{
  g_autofree guint32 *sprites = g_malloc (SPRITE_BYTES);
  g_autofree CuvLayer *layers = g_new (CuvLayer, count * LAYERS_PER_REGION);
  g_autofree char *name = g_strdup_printf ("Drawing %d regions, %s", count, format->name);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  CuvPaint paint = new_paint (check, format, layers, sprites);
  const int text = MAX (check->height / 45, 1), space = text / 4, type = 3 * text,
            confidence = 2 * text, label = type + confidence + 3 * space;

  for (int i = 0; i < count; i++) {
    const int height = check->height * g_rand_int_range (rand, 15, 45) / 100,
              width = height * 2 / 5;
    const int x = g_rand_int_range (rand, 0, check->width - MAX (width, label)),
              y = g_rand_int_range (rand, 0, check->height - height - text);
    CuvLayer *own = &layers[count + 3 * i];

    layers[i] = cuv_layer (CUV_LAYER_OUTLINE, (CuvRect){ x, y + text, width, height });
    layers[i].line = 2;
    own[0] = cuv_layer (CUV_LAYER_OUTLINE, (CuvRect){ x, y, label, text });
    own[0].line = CUV_MAX_SIDE;
    own[1] = cuv_layer (CUV_LAYER_MASK, (CuvRect){ x + space, y, type, text });
    own[1].pitch = type;
    own[2] = cuv_layer (CUV_LAYER_MASK, (CuvRect){ x + 2 * space + type, y, confidence, text });
    own[2].pitch = confidence;
    own[2].offset = i % 16 * confidence * text % (SPRITE_BYTES / 2);
  }
  paint.n_layers = count * LAYERS_PER_REGION;
  paint.unchanged = paint.size;
  bench_row (check, &(BenchRow){ name, run, &paint, format, format, FILL_NATURAL, NULL, 0 });
}

static void
bench_paint (Check *check)
{
  bench_regions (check, &nv12, 16);
  bench_regions (check, &rgba, 16);
  bench_regions (check, &nv12, 1000);
}

CHECK_OPERATION (paint)
