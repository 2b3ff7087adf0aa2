// Makes localtime, mktime and strftime follow TZ. These definitions replace
// wasi-libc's, which know only UTC; the rules come from the host service tz.at.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "ijfw.h"

enum { HOUR = 60 * 60, DAY = 24 * HOUR, MAX_REPLY = 64 };

// What a zone's clocks show for some span of time.
typedef struct {
    int offset; // seconds east of UTC
    int is_dst;
    const char *name;
} period;

// What gmtime calls its zone.
const char __utc[] = "GMT";

// A struct tm points to its zone's abbreviation, so each is kept for good.
static const char *intern(const char *name) {
    static struct entry {
        struct entry *next;
        char name[];
    } *entries;
    for (struct entry *known = entries; known; known = known->next) {
        if (strcmp(known->name, name) == 0) {
            return known->name;
        }
    }
    struct entry *added = malloc(sizeof *added + strlen(name) + 1);
    if (!added) {
        return "";
    }
    added->next = entries;
    entries = added;
    return strcpy(added->name, name);
}

// An unknown zone is UTC, as in other C libraries.
static period period_at(long long instant) {
    period found = {0, 0, "UTC"};
    const char *zone = getenv("TZ");
    if (zone && *zone == ':') {
        zone++;
    }
    if (!zone || !*zone || strcmp(zone, "UTC") == 0) {
        return found;
    }
    char digits[24], reply[MAX_REPLY] = "", *rest;
    ijfw_bytes request[] = {
        {"tz.at", strlen("tz.at")},
        {zone, strlen(zone)},
        {digits, snprintf(digits, sizeof digits, "%lld", instant)},
    };
    int32_t size = ijfw_call(request, 3);
    if (size < 0 || size >= MAX_REPLY) {
        return found;
    }
    ijfw_reply(reply);
    found.offset = strtol(reply, &rest, 10);
    found.is_dst = strtol(rest, &rest, 10);
    found.name = intern(rest + (*rest == ' '));
    return found;
}

// A clock reading that a change skips or repeats belongs to the earlier period.
static period period_showing(long long reading) {
    period before = period_at(reading - DAY);
    if (period_at(reading - before.offset).offset == before.offset) {
        return period_at(reading - before.offset);
    }
    period after = period_at(reading + DAY);
    return period_at(reading - after.offset).offset == after.offset ? after : before;
}

// Finds the closest period of summer time, or of standard time, within a year.
// Failing that, the two are taken to be an hour apart.
static period period_near(long long instant, bool is_dst) {
    for (long long distance = 0; distance <= 366 * DAY; distance += distance ? 61 * DAY : DAY) {
        for (int sign = -1; sign <= 1; sign += 2) {
            period candidate = period_at(instant + sign * distance);
            if (candidate.is_dst == is_dst) {
                return candidate;
            }
        }
    }
    period assumed = period_at(instant);
    assumed.offset += is_dst ? HOUR : -HOUR;
    return assumed;
}

// Describes an instant, or with is_local a clock reading. mktime also asks for
// the offset that applies if its caller insists on the opposite of is_dst.
void __secs_to_zone(long long seconds, int is_local, int *is_dst, int *offset, long *opposite,
                    const char **name) {
    period found = is_local ? period_showing(seconds) : period_at(seconds);
    *is_dst = found.is_dst;
    *offset = found.offset;
    *name = found.name;
    if (opposite) {
        *opposite = is_local ? period_near(seconds, !found.is_dst).offset : found.offset;
    }
}

const char *__tm_to_tzname(const struct tm *moment) {
    return moment->__tm_zone ? moment->__tm_zone : period_near(time(NULL), moment->tm_isdst > 0).name;
}
