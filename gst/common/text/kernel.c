/* Text is cut into rows, rows at white space into cells, and cells at commas into numbers. Looking
 * at cells first is what tells a decimal comma from one between numbers. */
#include "common/text/kernel.h"

#include <math.h>

#include "common/support/errors.h"
#include "common/text/file.h"
#include "convolve/convolve.h"

#define MAX_SIZE CUV_CONVOLVE_MAX_SIZE
#define MAX_TEXT_LENGTH (4 << 20) /* Twice the largest kernel as numpy.savetxt writes it. */
#define DIGITS "0123456789"
#define BLANKS " \t"

typedef struct {
  GArray *weights;
  gint width, height;
  gint line; /* Where the current row is. */
  gboolean bracketed;

  gsize indent; /* Empty spreadsheet cells before the first row's numbers. */
  gint most_cells; /* In any row. */
  gint comma_line; /* The first with a cell like 0,5. */
  gboolean plain_commas; /* Some cell has a comma that cannot be a decimal one. */
  gint ragged_line, ragged_width;
} Parser;

#define REFUSE_LINE(error, line, format, ...) \
  GST_CUDA_VISION_REFUSE (error, "line %d: " format, line, __VA_ARGS__)
#define DECIMAL_COMMAS \
  "may have decimal commas. Use a decimal point (0.5), or put a space after each separating comma"

/* Decimal notation or a fraction, in any locale. */
static gboolean
parse_number (Parser *parser, const gchar *text, GError **error)
{
  gchar *end;
  gdouble value = g_ascii_strtod (text, &end);

  if (end > text && end[0] == '/' && g_ascii_isdigit (end[1]))
    value /= g_ascii_strtod (end + 1, &end);
  if (*end || strpbrk (text, "xX"))
    return REFUSE_LINE (error, parser->line, "\"%.40s\" is not a number", text);
  if (!isfinite (value))
    return REFUSE_LINE (error, parser->line, "\"%.40s\" is not a finite number", text);
  g_array_append_val (parser->weights, value);
  return TRUE;
}

/* Whether a cell reads as one number with a decimal comma, such as -0,25 or 1,5E-3. */
static gboolean
may_be_decimal (const gchar *cell)
{
  const gchar *comma = strchr (cell, ',');

  if (!comma || comma == cell || strspn (cell, "+-" DIGITS) != (gsize) (comma - cell) ||
      !g_ascii_isdigit (comma[1]))
    return FALSE;
  const gchar *end = comma + 1 + strspn (comma + 1, "+-eE" DIGITS);
  return !end[0] || (end[0] == ',' && !end[1]);
}

/* Spreadsheets quote a number that has their separator in it, and some quote them all. */
static gboolean
blank_quotes (Parser *parser, gchar *row, GError **error)
{
  for (gchar *open, *close; (open = strchr (row, '"')) && (close = strchr (open + 1, '"'));
       row = close) {
    if (memchr (open, ',', close - open))
      return REFUSE_LINE (
          error, parser->line, "%.*s " DECIMAL_COMMAS, (gint) MIN (close + 1 - open, 40), open);
    *open = *close = ' ';
  }
  return TRUE;
}

static gboolean
occurs_twice (gchar c, const gchar *start, const gchar *end)
{
  const gchar *first = memchr (start, c, end - start);

  return first && memchr (first + 1, c, end - first - 1);
}

static gboolean
parse_numbers (Parser *parser, gchar *row, GError **error)
{
  const guint before = parser->weights->len;

  for (gchar *next = row + strspn (row, BLANKS ","); *next;) {
    gchar *number = next, *end = number + strcspn (number, BLANKS ",");

    next = end + strspn (end, BLANKS ",");
    if (*next &&
        (occurs_twice (',', end, next) || (!parser->bracketed && occurs_twice ('\t', end, next))))
      return REFUSE_LINE (error, parser->line, "%s", "a cell is empty; write 0 in empty cells");
    if (parser->weights->len - before == MAX_SIZE)
      return REFUSE_LINE (error, parser->line, "a row has more than %d numbers", MAX_SIZE);
    *end = '\0';
    if (!parse_number (parser, number, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
inspect_cells (Parser *parser, const gchar *row, GError **error)
{
  g_auto (GStrv) cells = g_strsplit_set (row, BLANKS, -1);
  const gchar *decimal = NULL;
  gint count = 0;

  for (gchar **cell = cells; *cell; cell++) {
    count += (*cell)[strspn (*cell, ",")] != '\0';
    if (may_be_decimal (*cell))
      decimal = *cell;
    else if (strchr (*cell, ','))
      parser->plain_commas = TRUE;
  }
  parser->most_cells = MAX (parser->most_cells, count);
  if (decimal && !parser->comma_line)
    parser->comma_line = parser->line;
  return !decimal || count == 1 ||
      REFUSE_LINE (error, parser->line, "\"%.40s\" " DECIMAL_COMMAS, decimal);
}

static gboolean
parse_row (Parser *parser, gchar *row, GError **error)
{
  const gsize indent = parser->bracketed ? 0 : strspn (row, "\t,");
  const guint before = parser->weights->len;

  if (!blank_quotes (parser, row, error))
    return FALSE;
  if (!row[strspn (row, BLANKS ",")])
    return TRUE;
  if (parser->height == MAX_SIZE)
    return REFUSE_LINE (error, parser->line, "there are more than %d rows", MAX_SIZE);
  if (!inspect_cells (parser, row, error) || !parse_numbers (parser, row, error))
    return FALSE;

  const gint width = (gint) (parser->weights->len - before);
  if (parser->height++ == 0) {
    parser->width = width;
    parser->indent = indent;
  } else if (width != parser->width && !parser->ragged_line) {
    parser->ragged_line = parser->line;
    parser->ragged_width = width;
  }
  return indent == parser->indent ||
      REFUSE_LINE (error, parser->line, "%s",
          "the row does not start in the same column as the first row; write 0 in empty cells");
}

/* MATLAB's comments start with %, but 10% must not read as 10. Nor must a spreadsheet's #N/A or
 * #DIV/0! hide its row. */
static gboolean
starts_comment (const gchar *text, const gchar *c)
{
  if (*c != '#')
    return *c == '%' && (c == text || !g_ascii_isdigit (c[-1]));

  const gchar after = c[1 + strspn (c + 1, G_CSET_A_2_Z "/0")];
  return strncmp (c, "#N/A", 4) != 0 && (!g_ascii_isupper (c[1]) || (after != '!' && after != '?'));
}

/* Leaves \n as the only line end, - as the only minus, and no comments. */
static void
strip_comments (gchar *text)
{
  static const gchar typeset_minus[] = "\xe2\x88\x92";
  gchar *to = text;

  for (const gchar *from = text; *from; from++) {
    if (starts_comment (text, from)) {
      from += strcspn (from, "\r\n") - 1;
    } else if (strncmp (from, typeset_minus, strlen (typeset_minus)) == 0) {
      *to++ = '-';
      from += strlen (typeset_minus) - 1;
    } else if (*from != '\r' || from[1] != '\n') {
      *to++ = (gchar) (*from == '\r' ? '\n' : *from);
    }
  }
  *to = '\0';
}

static gint
line_at (const gchar *text, const gchar *position)
{
  gint line = 1;

  while (text < position)
    line += *text++ == '\n';
  return line;
}

/* Blanks the code around pasted weights. Anything that would change them, such as "/ 16", stays
 * and is refused as not a number. Returns whether the weights are in a call such as array(). */
static gboolean
blank_code (gchar *text)
{
  static const gchar *const patterns[] = {
    "^\\s*+([A-Za-z_]\\w*+\\s*+=)?\\s*+((\\w++\\.)?(array|asarray|matrix|tensor|float32|float64)\\()?",
    "^\\]\\s*+(,\\s*+(dtype\\s*+=\\s*+)?[A-Za-z'\"][\\w.'\"]*+\\s*+)?\\)?",
  };
  gchar *const subjects[] = { text, strrchr (text, ']') };
  gboolean call = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (patterns) && subjects[i]; i++) {
    g_autoptr (GRegex) regex = g_regex_new (patterns[i], G_REGEX_RAW, 0, NULL);
    g_autoptr (GMatchInfo) match = NULL;
    gint end = 0;

    if (g_regex_match (regex, subjects[i], 0, &match))
      g_match_info_fetch_pos (match, 0, NULL, &end);
    call |= memchr (subjects[i], '(', end) != NULL;
    for (gchar *c = subjects[i]; c < subjects[i] + end; c++)
      if (*c != '\n' && *c != ']' && *c != '\t')
        *c = ' ';
  }
  return call;
}

/* Sets `depth` to the deepest nesting. */
static gboolean
check_brackets (const gchar *text, gint *depth, GError **error)
{
  gint open = 0;

  for (const gchar *c = text; *c; c++) {
    open += (*c == '[') - (*c == ']');
    *depth = MAX (*depth, open);
    if (open < 0 || open > 2)
      return REFUSE_LINE (error, line_at (text, c), "%s",
          open < 0 ? "] has no matching [" : "brackets are nested more than two levels deep");
  }
  return open == 0 || GST_CUDA_VISION_REFUSE (error, "[ has no matching ]");
}

static gboolean
parse_rows (
    Parser *parser, gchar *text, const gchar *row_ends, gint *lines_with_rows, GError **error)
{
  gint line = 1, last_line = 0;

  for (gchar *row = text; row;) {
    gchar *end = row + strcspn (row, row_ends);
    const gchar ending = *end;
    const gint height = parser->height;

    parser->line = line + line_at (row, row + strspn (row, BLANKS ",[\n")) - 1;
    line += line_at (row, end) - 1 + (ending == '\n');
    *end = '\0';
    if (!parse_row (parser, g_strdelimit (row, "[\n", ' '), error))
      return FALSE;
    if (parser->height > height && parser->line != last_line) {
      last_line = parser->line;
      ++*lines_with_rows;
    }
    row = ending ? end + 1 : NULL;
  }
  return TRUE;
}

static gboolean
parse_text (Parser *parser, gchar *text, gboolean from_file, GError **error)
{
  gint depth = 0, lines = 0;

  strip_comments (text);
  const gboolean call = blank_code (text);
  if (!check_brackets (text, &depth, error))
    return FALSE;
  parser->bracketed = depth > 0;
  /* NumPy wraps a long vector over lines, where MATLAB would start a row. */
  const gchar *row_ends = depth == 2 ? "]" : call && depth == 1 ? "];" : "];\n";
  if (!parse_rows (parser, text, row_ends, &lines, error))
    return FALSE;

  /* A spreadsheet's ; and decimal commas make valid text of another shape. */
  const gboolean lone_numbers = parser->most_cells == 1 && !parser->plain_commas;
  if (!parser->bracketed && parser->height > lines && (lines > 1 || (from_file && lone_numbers)))
    return GST_CUDA_VISION_REFUSE (error,
        "a ; ends a row, but here it seems to separate numbers%s. Separate numbers with spaces, tabs or commas",
        parser->comma_line ? " with decimal commas" : "");
  if (!parser->bracketed && from_file && lone_numbers && parser->comma_line)
    return REFUSE_LINE (error, parser->comma_line, "%s", "the numbers " DECIMAL_COMMAS);
  if (parser->ragged_line)
    return REFUSE_LINE (error, parser->ragged_line,
        "a row has %d numbers, but the first row has %d", parser->ragged_width, parser->width);
  return parser->height > 0 || GST_CUDA_VISION_REFUSE (error, "there are no numbers");
}

static gboolean
check_length (gsize length, GError **error)
{
  return length <= MAX_TEXT_LENGTH ||
      GST_CUDA_VISION_REFUSE (error, "the text is longer than %d MB", MAX_TEXT_LENGTH >> 20);
}

static gpointer
parse (gchar *text, gboolean from_file, GError **error)
{
  g_autoptr (GArray) weights = g_array_new (FALSE, FALSE, sizeof (gdouble));
  Parser parser = { .weights = weights };

  if (!parse_text (
          &parser, text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0), from_file, error))
    return NULL;

  GstCudaVisionKernel *kernel = g_malloc (sizeof *kernel + weights->len * sizeof (gdouble));
  kernel->width = parser.width;
  kernel->height = parser.height;
  memcpy (kernel->weights, weights->data, weights->len * sizeof (gdouble));
  return kernel;
}

gpointer
gst_cuda_vision_parse_kernel (const gchar *text, GError **error)
{
  g_autofree gchar *copy = check_length (strlen (text), error) ? g_strdup (text) : NULL;

  return copy ? parse (copy, FALSE, error) : NULL;
}

static gboolean
read_text (const gchar *path, gchar **text, GError **error)
{
  gsize length;

  if (!gst_cuda_vision_read_file (path, MAX_TEXT_LENGTH, text, &length, error))
    return FALSE;
  return strlen (*text) == length ||
      GST_CUDA_VISION_REFUSE (error, "not plain text; save it as UTF-8");
}

gpointer
gst_cuda_vision_read_kernel (const gchar *path, GError **error)
{
  g_autofree gchar *text = NULL;
  gpointer kernel = read_text (path, &text, error) ? parse (text, TRUE, error) : NULL;

  if (!kernel)
    g_prefix_error (error, "\"%s\": ", path);
  return kernel;
}
