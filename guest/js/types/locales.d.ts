// What ../../locales/build.js requires. The recipe installs these packages, so the type check does without them.
declare module 'fflate';
declare module 'cldr-*';
declare module 'regenerate-unicode-properties';
