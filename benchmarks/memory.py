"""Peak memory of a run, and of one ten times as long."""

from common import run_tournament


def main() -> None:
    print(f"{'cluster':<8}{'10M hands':>12}{'100M hands':>12}{'ratio':>7}")
    for cluster in ("inline", "local"):
        short, long = (
            run_tournament("bots=[random,random]", f"cluster={cluster}", f"hands={hands}").peak_mib
            for hands in (10**7, 10**8)
        )
        print(f"{cluster:<8}{short:>8.0f} MiB{long:>8.0f} MiB{long / short:>7.2f}", flush=True)


if __name__ == "__main__":
    main()
