/* Command-line options from one table, which also gives --help. Every command gets --help,
 * --version and --quiet. A target keeps its value when its option is absent, so set defaults
 * first; text points into argv. A bad value ends the command with STATUS_CANNOT. */
#ifndef OJ_BASE_OPTIONS_H
#define OJ_BASE_OPTIONS_H

#include "base/mem.h"
#include "base/msg.h"

typedef VEC(const char *) TextList;

/* A count, or a percentage of some total. Zero allows none. */
typedef struct {
    double amount;
    bool percent;
    bool given;
} Allowance;

typedef enum {
    OPT_END,
    OPT_FLAG,
    OPT_TEXT,
    OPT_LIST,
    OPT_INTEGER,
    OPT_NUMBER,
    OPT_CHOICE,
    OPT_ALLOWANCE
} OptionKind;

typedef struct {
    OptionKind kind;
    char letter; /* 0 for none */
    const char *name;
    const char *argument; /* its name in --help; for a choice, the words between bars */
    const char *help;
    union {
        bool *flag;
        const char **text;
        TextList *list; /* the caller releases it */
        long *integer;
        double *number;
        int *choice; /* the word's position, from 0 */
        Allowance *allowance;
    } to;
    double min, max; /* inclusive */
} Option;

/* clang-format off */
#define OPTION_END {0}
#define OPTION_FLAG(letter, name, target, help) {OPT_FLAG, letter, name, NULL, help, {.flag = (target)}, 0, 0}
#define OPTION_TEXT(letter, name, arg, target, help) {OPT_TEXT, letter, name, arg, help, {.text = (target)}, 0, 0}
#define OPTION_LIST(letter, name, arg, target, help) {OPT_LIST, letter, name, arg, help, {.list = (target)}, 0, 0}
#define OPTION_CHOICE(letter, name, words, target, help) {OPT_CHOICE, letter, name, words, help, {.choice = (target)}, 0, 0}
#define OPTION_INTEGER(letter, name, arg, target, min, max, help) {OPT_INTEGER, letter, name, arg, help, {.integer = (target)}, min, max}
#define OPTION_NUMBER(letter, name, arg, target, min, max, help) {OPT_NUMBER, letter, name, arg, help, {.number = (target)}, min, max}

/* Options that mean the same in every command that has them. */
#define OPTION_MAX_ERRORS(target) {OPT_ALLOWANCE, 0, "max-errors", "N|P%", "tolerate this many failed records", {.allowance = (target)}, 0, 0}
#define OPTION_CONFIG(target) OPTION_TEXT('c', "config", "FILE", target, "the jury config (default $OJ_CONFIG)")
#define OPTION_ONLY(target) OPTION_TEXT(0, "only", "PATH", target, "work on records where this field is true; copy the rest")
#define OPTION_BY(target) OPTION_TEXT(0, "by", "PATH", target, "one result per value of this field")
#define OPTION_CRITERION(target) OPTION_TEXT(0, "criterion", "NAME", target, "work on this one criterion")
#define OPTION_ENCODING(target) OPTION_TEXT(0, "encoding", "NAME", target, "the encoding of files that are not UTF-8")
#define OPTION_CONFIDENCE(target) OPTION_NUMBER(0, "confidence-level", "P", target, 0.001, 0.999999, "of the intervals (default 0.95)")
#define OPTION_SEED(target) OPTION_INTEGER(0, "seed", "N", target, 0, 9e15, "for the random draws (default 0)")
#define OPTION_LABELS(target) OPTION_TEXT(0, "labels", "FILE", target, "human labels: oj-label's file, or a table of id and label")
#define OPTION_THRESHOLD(target) OPTION_NUMBER(0, "threshold", "X", target, 0, 10, "the composite score that passes")
/* clang-format on */

typedef struct {
    const char *name;     /* "oj-judge" */
    const char *synopsis; /* what follows the name in the usage line */
    const char *summary;
} Command;

/* What is left of argv after the options. */
typedef struct {
    const char *const *items;
    size_t len;
} Operands;

/* Also names the command in messages. `options` ends with OPTION_END. */
Operands options_parse(const Command *command, const Option *options, int argc, char **argv);

bool allowance_covers(Allowance allowance, size_t count, size_t total);

#endif
