/* SPDX-License-Identifier: MIT */
/* Shorthand for json-c. */
#ifndef CST_JSONIO_H
#define CST_JSONIO_H

#include <json-c/json.h>

#include "util.h"

/* A NULL @text is null. */
/* A root is noted in the guard's pool, until it is released or put into another. */
json_object *new_object(void);
json_object *track_json(json_object *root);
void release_json(json_object *root);
void put_root(json_object *object, const char *key, json_object *root);
/* Takes a new @value, or unwinds if that is NULL. */
json_object *append_value(json_object *array, json_object *value);

/* Valid UTF-8, for the caller to release. @flags are json-c's. */
char *json_text(json_object *root, int flags);

void put_text(json_object *object, const char *key, const char *text);
void put_number(json_object *object, const char *key, uint64_t number);
void put_signed(json_object *object, const char *key, int64_t number);
/* What is not finite is null. */
void put_real(json_object *object, const char *key, double real);
/* A number that has been formatted already. */
void put_digits(json_object *object, const char *key, const char *digits);
void put_bool(json_object *object, const char *key, bool value);
/* As a hexadecimal string, since many readers round large numbers. */
void put_address(json_object *object, const char *key, uint64_t address);
/* A negative @cpu is null. */
void put_cpu(json_object *object, int cpu);

void append_text(json_object *array, const char *text);
/* These return the new, empty container. */
json_object *put_array(json_object *object, const char *key);
json_object *put_object(json_object *object, const char *key);
json_object *append_object(json_object *array);

/* A member that is missing or of another type is "", 0 or NULL. */
json_object *get_member(json_object *object, const char *key, json_type type);
const char *get_text(json_object *object, const char *key);
uint64_t get_number(json_object *object, const char *key);
bool get_bool(json_object *object, const char *key);
/* An element of the array @key; NULL past its end. */
json_object *get_element(json_object *object, const char *key, size_t index);

/* With the bytes of names as they are. It lasts as long as @root. */
const char *json_whole_text(json_object *root, int flags);

#endif /* CST_JSONIO_H */
