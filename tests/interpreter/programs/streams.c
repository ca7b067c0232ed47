#include <stdio.h>

static void show(const char *title, const char *path) {
    FILE *file = fopen(path, "r");
    printf("%s: ", title);
    for (int c; file && (c = fgetc(file)) != EOF;) putchar(c ? c : '_');
    puts(file ? "" : "(none)");
    if (file) fclose(file);
}

int main(void) {
    char word[20];
    FILE *one = fopen("log", "a"), *other = fopen("log", "a");
    fputs("one ", one), fputs("two ", other);
    show("unflushed", "log");
    fflush(other), fclose(one), fclose(other);
    show("two appenders", "log");

    one = fopen("log", "a"), other = fopen("log", "r");
    printf("appends at %ld\n", ftell(one));
    while (fscanf(other, "%19s", word) == 1) printf("read %s\n", word);
    fputs("three", one), fflush(NULL), clearerr(other);
    printf("followed %s\n", fgets(word, sizeof word, other));
    fclose(other);

    other = fopen("log", "w");
    fputs("ab", other), fclose(other);
    fputs("c", one), fclose(one);
    show("emptied", "log");

    one = fopen("log", "r+");
    fseek(one, 3, SEEK_SET);
    fclose(fopen("log", "w"));
    fputs("d", one), fclose(one);
    show("hole", "log");

    one = fopen("scratch", "w+");
    remove("scratch");
    fputs("kept", one), rewind(one);
    printf("still %s\n", fgets(word, sizeof word, one));
    fclose(one);
    show("removed", "scratch");

    one = fopen("new", "wx");
    fputs("moved", one);
    printf("%d %d ", !fopen("new", "wx"), rename("absent", "log"));
    printf("%d\n", rename("new", "other"));
    fclose(one);
    show("old name", "new"), show("new name", "other");

    printf("x means nothing to a reader %d\n", !!fopen("other", "rx"));

    one = tmpfile();
    fprintf(one, "%d", 42), rewind(one);
    printf("temporary %s\n", fgets(word, sizeof word, one));
}
