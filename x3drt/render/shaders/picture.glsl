#ifdef MULTISAMPLED
uniform sampler2DMS picture;
#else
uniform sampler2D picture;
#endif
