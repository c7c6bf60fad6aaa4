/* Calls the C library as coursework does. Any C library must print the same. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pair { char tag; int value; };

int counter = 3;
static const char *names[] = {"in", "local", "out"};
static volatile double two = 2;
static volatile long long big = 123456789012345;

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static int sign(int n) { return (n > 0) - (n < 0); }

__attribute__((noinline)) static struct pair make(int value) {
  struct pair made = {'p', value};
  return made;
}

__attribute__((noinline)) static int pick(int n) {
  switch (n) {
  case 0: return counter++;
  case 1: return puts("one") >= 0;
  case 2: return counter * 7;
  case 3: return putchar('3');
  case 4: return counter - 9;
  case 5: return abs(-n);
  default: return -1;
  }
}

int main(int argc, char **argv) {
  char line[40], copy[40], *end;
  int n = 0, numbers[] = {5, -2, 9, 0, 5, 1};
  float ratio = 0;
  int found = scanf("%d %f", &n, &ratio), next = getchar();
  printf("%d %s %d %d %.2f %d\n", argc, argv[1], found, n, ratio, next);
  ungetc('>', stdin);
  while (fgets(line, 8, stdin)) fputs(line, stdout);
  printf("%d %d\n", feof(stdin) != 0, getchar());
  for (int i = 0; i < 7; i++) fprintf(stdout, "%d %s\n", pick(i), names[i % 3]);
  printf("%d %d %d %d %d %d %g %lld %c\n", 1, 2, 3, 4, 5, 6, 7.5, big / n + big % n, make(n).tag);

  qsort(numbers, 6, sizeof *numbers, by_value);
  int *heap = calloc(3, sizeof *heap);
  heap[1] = 8;
  heap = realloc(heap, 4000);
  memcpy(heap + 3, numbers, sizeof numbers);
  for (int i = 0; i < 9; i++) printf("%d ", heap[i]);
  free(heap);

  printf("%d ", snprintf(line, 12, "%s,%s;;%d", argv[1], "Frame", n));
  strcpy(copy, line);
  printf("%zu %s %s %s\n", strlen(copy), strchr(copy, ','), strrchr(copy, 'a'), strstr(copy, "Fr"));
  printf("%d %d %d ", sign(strcmp(copy, argv[1])), strncmp(copy, argv[1], 2), sign(memcmp(argv[1], copy, 4)));
  printf("%zu %zu\n", strspn(copy, "gra"), strcspn(copy, "F"));
  for (char *word = strtok(copy, ",;"); word; word = strtok(0, ",;")) puts(strdup(word));
  memset(copy, 'x', 9);
  strncpy(copy, argv[1], 6);
  printf("%s %d %c\n", copy, copy[5], copy[6]);

  for (int c = -1; c < 130; c++)
    printf("%d%d%d%d%d%d%d%d%d%d %d %d\n", !isalpha(c), !isdigit(c), !isalnum(c), !isspace(c),
           !isupper(c), !islower(c), !ispunct(c), !isprint(c), !isxdigit(c), !iscntrl(c),
           toupper(c), tolower(c));
  const char *texts[] = {" -12x", "0x1fg", "0x", "077", "junk", "99999999999999999999", "2.5e1e"};
  for (int i = 0; i < 7; i++) {
    errno = 0;
    long number = strtol(texts[i], &end, 0);
    printf("%ld <%s> %d %d %lu\n", number, end, errno, atoi(texts[i]), strtoul(texts[i], 0, 16));
  }
  double number = strtod(texts[6], &end);
  printf("%g <%s> %.9f %.9f %.9f\n", number, end, pow(two, 0.5), sin(two), atan2(two, 1));
  fprintf(stderr, "to stderr %d\n", n);
  fflush(stdout);
  exit(n);
}
