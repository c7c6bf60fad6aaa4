/* Prints what getopt and getopt_long make of several command lines. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

static int flag;
static const struct option names[] = {
    { "all", no_argument, NULL, 'a' }, { "allow", required_argument, NULL, 'b' },
    { "colour", optional_argument, NULL, 'c' }, { "flag", no_argument, &flag, 7 }, { 0 },
};

static void parse(const char *letters, const char *line, int is_long) {
    char *words[20] = { "name" };
    int count = 1, option, index = -1;
    for (char *word = strtok(strdup(line), " "); word; word = strtok(NULL, " ")) words[count++] = word;
    optind = 0;
    while ((option = is_long ? getopt_long(count, words, letters, names, &index) : getopt(count, words, letters)) != -1) {
        int refused = option == '?' || option == ':' ? optopt : 0;
        printf("[%d %s %d %d %d %d] ", option, optarg ? optarg : "-", optind, refused, index, flag);
    }
    for (int i = 1; i < count; i++) printf("%s%s ", i == optind ? "|" : "", words[i]);
    printf("%d\n", optind);
}

int main(void) {
    const char *letters[] = { "ab:c::", ":ab:", "+ab:", "-ab:" };
    const char *lines[] = {
        "", "-a -b x -by -aac -cz", "one -a two -b three four", "-a - -- -b x", "one -a -- -b", "-xa -:", "-ab",
        "--all one --allow=x --allo y --col --colour=red --fl", "--al --none --all=x --allow",
    };
    for (int i = 0; i < 4 * 9 * 2; i++) parse(letters[i % 4], lines[i / 4 % 9], i / 36);
    return 0;
}
