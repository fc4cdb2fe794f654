//! A compact binary protocol in which only changed fields travel.
