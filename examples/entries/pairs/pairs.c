/* Heads-up hold'em over the ACPC protocol: raises with a pair in the hole, and otherwise calls.
 * It is started as `pairs HOST PORT`. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* Nothing in a state says whose turn it is, so it is worked out from the betting. */
static int is_my_turn(int position, const char *betting, const char *cards) {
    int actor = 1, acted = 0; /* The button opens the first round, and the big blind the rest. */
    char last = 0;
    for (; *betting != ':'; betting++) {
        if (*betting == '/') {
            actor = acted = 0;
        } else if (strchr("fcr", *betting)) {
            last = *betting;
            actor = !actor;
            acted++;
        }
    }
    int is_showdown = cards[0] != '|' && strchr("23456789TJQKA", cards[5]) && cards[5];
    return actor == position && last != 'f' && !is_showdown && !(last == 'c' && acted > 1);
}

int main(int count, char **arguments) {
    if (count < 3) return 2;
    struct sockaddr_in dealer = {.sin_family = AF_INET, .sin_port = htons(atoi(arguments[count - 1]))};
    inet_pton(AF_INET, arguments[count - 2], &dealer.sin_addr);
    int link = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(link, (struct sockaddr *)&dealer, sizeof dealer)) return 1;
    FILE *from_dealer = fdopen(link, "r");
    dprintf(link, "VERSION:2.0.0\r\n");

    char state[4096 + 8]; /* With room for the action. */
    while (fgets(state, 4096, from_dealer)) {
        if (strncmp(state, "MATCHSTATE:", 11)) continue;
        state[strcspn(state, "\r\n")] = 0;
        int position = state[11] - '0';
        const char *betting = strchr(state + 13, ':') + 1;
        const char *cards = strrchr(state, ':') + 1, *hole = cards + position;
        if (strchr(cards, '|') != strrchr(cards, '|')) {
            fputs("pairs plays heads-up only\n", stderr);
            return 1;
        }
        if (!is_my_turn(position, betting, cards)) continue;
        /* A raise that is too small is lifted to the least that is legal. */
        strcat(state, hole[0] == hole[2] ? ":r1\r\n" : ":c\r\n");
        send(link, state, strlen(state), 0);
    }
    return 0;
}
