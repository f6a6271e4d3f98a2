/* Stands in for libcuda.so.1. STAND_IN_CARDS has a letter from a to e for each card, in the order
 * of the PCI bus, and that letter fills its UUID. A capital is a MIG instance of the card ffff….
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char seen[16];

int cuInit(unsigned flags) {
    if (getenv("STAND_IN_ERROR")) return atoi(getenv("STAND_IN_ERROR"));
    const char *cards = getenv("STAND_IN_CARDS"), *order = getenv("CUDA_DEVICE_ORDER");
    int count = strlen(cards), by_bus = order && !strcmp(order, "PCI_BUS_ID");
    char all[16] = "", *visible = getenv("CUDA_VISIBLE_DEVICES");
    for (int at = 0; at < count; at++) all[at] = cards[by_bus ? at : count - 1 - at];
    if (!visible) strcpy(seen, all);
    for (char *name = visible ? strtok(visible, ",") : NULL; name; name = strtok(NULL, ",")) {
        char *card = NULL;
        if (isdigit(*name) && atoi(name) < count) card = all + atoi(name);
        if (!strncmp(name, "GPU-", 4)) card = strchr(all, name[4]);
        if (!strncmp(name, "MIG-", 4)) card = strchr(all, toupper(name[4]));
        if (!card) break;
        strncat(seen, card, 1);
    }
    return *seen ? 0 : 100;
}

int cuDeviceGetCount(int *count) { *count = strlen(seen); return 0; }

int cuDeviceGet(int *device, int number) { *device = number; return 0; }

static int fill(char *uuid, char letter) { memset(uuid, 0x11 * (letter - 'a' + 10), 16); return 0; }

int cuDeviceGetUuid(char *uuid, int at) { return fill(uuid, isupper(seen[at]) ? 'f' : seen[at]); }

int cuDeviceGetUuid_v2(char *uuid, int at) { return fill(uuid, tolower(seen[at])); }

int cuGetErrorString(int status, const char **text) {
    *text = "system has unsupported display driver / cuda driver combination";
    return 0;
}
