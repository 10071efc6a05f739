// Stands in for a profiler of each vendor, and prints the ranges that it gets.
#include <stddef.h>
#include <stdio.h>

int roctxRangePushA(const char *name) { return fprintf(stderr, "roctx push %s\n", name); }
int roctxRangePop(void) { return fprintf(stderr, "roctx pop\n"); }
void roctxMarkA(const char *name) {}

static int push(const char *name) { return fprintf(stderr, "nvtx push %s\n", name); }
static int pop(void) { return fprintf(stderr, "nvtx pop\n"); }

struct callbacks {
    size_t size;
    int (*module_table)(int module, void ****table, unsigned *len);
};

int InitializeInjectionNvtx2(const void *(*export_table)(unsigned id)) {
    const struct callbacks *callbacks = export_table(1);
    const struct { size_t size; unsigned version; } *version = export_table(3);
    void ***table;
    unsigned len;
    if (callbacks->size != sizeof *callbacks || version->version != 3) return 0;
    if (callbacks->module_table(0, &table, &len) || callbacks->module_table(7, &table, &len)) return 0;
    // A real tool fills every slot of every module. The first module comes last.
    for (int module = 6; module >= 1; module--) {
        if (!callbacks->module_table(module, &table, &len) || table[0] || table[len]) return 0;
        for (unsigned function = 1; function < len; function++) *table[function] = NULL;
    }
    *table[9] = push;
    *table[11] = pop;
    return 1;
}
