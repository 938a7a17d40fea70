version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule:
      interval: weekly
    # A release that was tampered with is usually withdrawn within days.
    cooldown:
      default-days: 7
    groups:
      compatible:
        update-types: [minor, patch]
    # The next major versions of these need a newer Node than 20, or describe one.
    ignore:
      - dependency-name: commander
        update-types: [version-update:semver-major]
      - dependency-name: undici
        update-types: [version-update:semver-major]
      - dependency-name: "@types/node"
        update-types: [version-update:semver-major]
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
