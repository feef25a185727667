/** A dispatcher that wraps another: it changes the specification, and hands the work on. */
package com.example.nice;
