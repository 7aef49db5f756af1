INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes"]
ROOT_URLCONF = "zoo.urls"
DEBUG = True
STAFF_URL = "backstage/"
