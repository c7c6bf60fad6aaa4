/* Pointers and the C library: a search tree of strings, with malloc, snprintf, strcmp and qsort. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEYS 60000

struct node { struct node *children[2]; char *key; int count; };

static struct node *all[KEYS];
static int nodes;

static struct node *insert(struct node *tree, const char *key) {
    if (!tree) {
        tree = calloc(1, sizeof *tree);
        tree->key = strdup(key);
        return all[nodes++] = tree;
    }
    int order = strcmp(key, tree->key);
    if (order) tree->children[order > 0] = insert(tree->children[order > 0], key);
    else tree->count++;
    return tree;
}

static int by_count(const void *first, const void *second) {
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return a->count != b->count ? b->count - a->count : strcmp(a->key, b->key);
}

int main(void) {
    uint32_t seed = 1;
    for (int round = 0; round < 3; round++) {
        struct node *tree = NULL;
        char key[32];
        for (int i = 0; i < 2 * KEYS; i++) {
            seed = seed * 1664525 + 1013904223;
            snprintf(key, sizeof key, "key-%x", (seed >> 8) % KEYS);
            tree = insert(tree, key);
        }
        qsort(all, nodes, sizeof *all, by_count);
        printf("%d %s %d\n", nodes, all[0]->key, all[0]->count);
        while (nodes) {
            free(all[--nodes]->key);
            free(all[nodes]);
        }
    }
    return 0;
}
