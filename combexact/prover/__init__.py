"""An untrusted search for certificates and a small trusted checker."""
