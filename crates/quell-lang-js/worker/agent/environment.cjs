// Tells Quell what the project has put into the environment, so that it can be kept out of results.
'use strict';

const told = new Set(Object.values(process.env));

/**
 * @param {any} realm
 * @param {Link} link
 */
function tellEnvironment(realm, link) {
  // Probes move the time zone themselves.
  const values = Object.values({ ...realm.process.env, TZ: undefined }).filter(
    (value) => typeof value === 'string' && !told.has(value),
  );
  values.forEach((value) => told.add(value));
  if (values.length > 0) link.send({ environment: values });
}

module.exports = { tellEnvironment };
