"""What the page is sent, as `static/core/types.d.ts` declares it."""
