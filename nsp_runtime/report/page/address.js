// The selected protein's id in the URL fragment, as `#protein=ID`.
//
// It uses fragment navigation, not the History API, which browsers restrict in sandboxed iframes.

class ProteinAddress {
  // `onNavigate(id)` is called when the user changes the address; `id` is null if it has none.
  constructor(onNavigate) {
    this.knownHash = location.hash;
    addEventListener("hashchange", () => {
      if (location.hash === this.knownHash) return;
      this.knownHash = location.hash;
      this.isTransient = false;
      onNavigate(this.id);
    });
  }

  get id() { return new URLSearchParams(location.hash.slice(1)).get("protein"); }

  // Consecutive transient ids, such as those selected while typing, share one history entry.
  setId(id, isTransient) {
    const url = new URL(location.href);
    url.hash = new URLSearchParams({ protein: id });
    this.knownHash = url.hash;
    if (isTransient && this.isTransient) location.replace(url);
    else location.assign(url);
    this.isTransient = isTransient;
  }

  // Makes the current history entry permanent.
  commitEntry() {
    this.isTransient = false;
  }
}
