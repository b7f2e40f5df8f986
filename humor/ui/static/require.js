// bertviz asks require.js for jQuery and d3. Both are already here.
window.require = { config() {} };
window.requirejs = (_names, draw) => draw(window.jQuery, window.d3);
