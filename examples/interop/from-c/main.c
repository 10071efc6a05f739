/* cargo build --release -p from-c && gcc from-c/main.c target/release/libfrom_c.a -lm */

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

bool dot(const float *x, const float *y, size_t len, float *result);

int main(void) {
    float x[] = {1, 2, 3}, y[] = {4, 5, 6}, result;
    if (!dot(x, y, 3, &result))
        return 1;
    printf("the dot product is %g\n", result);
    return 0;
}
