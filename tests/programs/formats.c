/* A seeded spread of printf and scanf formats. Any C library must print the same. */
#include <stdio.h>
#include <string.h>

static unsigned state = 1;

static unsigned below(unsigned count) {
  state = state * 1664525u + 1013904223u;
  return (state >> 8) % count;
}

#define ANY(list) list[below(sizeof list / sizeof *list)]

static const long long integers[] = {0, 1, -1, 7, 42, -128, 255, 65536, 2147483647,
                                     -2147483647 - 1, 123456789012345, -9223372036854775807};
static const double floats[] = {0.0, -0.0, 0.5, 1.5, 2.5, 0.125, -3.14159265358979, 1e-5, 0.0001,
                                9.9999, 100000, 123456789, 1e21, 5e-324, 1.7e308, 0.1,
                                __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
static const char *const words[] = {"", "a", "window", "two words", 0};

static void print_one(void) {
  static const char *const widths[] = {"", "", "1", "6", "14", "*"};
  static const char *const precisions[] = {"", "", ".", ".0", ".1", ".4", ".17"};
  static const char *const sizes[] = {"", "", "l", "h", "hh", "ll", "z"};
  char format[32] = "[%", kind = "diuoxXcsfegEG%"[below(14)];
  for (const char *flag = "-+ #0"; *flag; flag++)
    if (below(4) == 0) strncat(format, flag, 1);
  const char *width = ANY(widths), *size = strchr("diuoxX", kind) ? ANY(sizes) : "";
  strcat(strcat(strcat(format, width), ANY(precisions)), size);
  strcat(strncat(format, &kind, 1), "]");
  int star = (int)below(24) - 12, count;
  printf("%s ", format);
#define PRINT(value) (*width == '*' ? printf(format, star, value) : printf(format, value))
  if (kind == 's') count = PRINT(ANY(words));
  else if (kind == 'c') count = PRINT('A' + below(26));
  else if (strchr("fegEG", kind)) count = PRINT(ANY(floats));
  else if (strcmp(size, "ll") == 0) count = PRINT(ANY(integers));
  else count = PRINT((long)ANY(integers));
  printf(" %d\n", count);
}

static void scan_one(void) {
  static const char *const conversions[] = {
      "%d", "%d", "%i", "%u", "%x", "%o", "%2d", "%hd", "%ld", "%lld", "%hhd", "%c", " %c", "%3c",
      "%s", "%4s", "%f", "%g", "%lf", "%3f", "%*d", "%[a-f]", "%[^,]", ",", " ", "%%", "%n"};
  static const char *const pieces[] = {"12", "-7", "+3", "0", "017", "0x1F", "beef", "2.5", "-.5e2",
                                       "1e3", "99999999999", " ", " ", "\n", ",", "%", "-", "inf"};
  char format[32] = "", input[64] = "";
  union { unsigned char bytes[64]; double aligned; } items[3];
  memset(items, 0, sizeof items);
  for (int n = 0; n < 3; n++) strcat(format, ANY(conversions));
  for (int n = below(5); n > 0; n--) strcat(strcat(input, ANY(pieces)), below(3) ? " " : "");
  printf("%s <%s> %d", format, input, sscanf(input, format, items, items + 1, items + 2));
  for (int n = 0; n < 36; n++) printf(n % 12 ? "%02x" : " %02x", items[n / 12].bytes[n % 12]);
  putchar('\n');
}

int main(void) {
  for (int n = 0; n < 3000; n++) print_one();
  for (int n = 0; n < 1500; n++) scan_one();
  return 0;
}
