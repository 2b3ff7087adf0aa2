/** @jsx pair */
const pair = (tag, props) => [tag, props];
export const badge = <b size={2} />;
